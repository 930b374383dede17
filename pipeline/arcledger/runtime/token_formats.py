"""How the tokens of the providers that agents use begin, and what follows.

The facts in `_SCANNED` are from the rules of gitleaks 8 (https://github.com/gitleaks/gitleaks) and Kingfisher
(https://github.com/mongodb/kingfisher). Neither is a Python library, and their other rules are for other trades.
Each length is a lower bound, since providers lengthen their tokens and people cut them short.
"""

_PLAIN = r"[A-Za-z0-9]{20}[\w-]*"  # A model's name, such as `xai-grok-4-fast-reasoning`, has no part that long.
_DASHED = r"[\w-]{20,}"
_BASE64 = r"[A-Za-z0-9+/]{40,}=*"

_SCANNED = {
    "Anthropic": (["sk-ant-"], _DASHED),
    "AWS": (["AKIA", "ASIA"], r"[A-Z0-9]{16}\b"),
    "AWS Bedrock": (["ABSK", "bedrock-api-key-"], _BASE64),
    "GitHub": (["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], _PLAIN),
    "GitLab": (["glpat-"], _DASHED),
    "Google": (["AIza"], r"[\w-]{35}"),
    "Groq": (["gsk_"], _PLAIN),
    "Hugging Face": (["hf_", "api_org_"], _PLAIN),
    "JSON Web Token": (["eyJ"], r"[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}"),
    "OpenAI": (["sk-proj-", "sk-svcacct-", "sk-admin-"], _DASHED),
    "OpenAI's older keys, and its imitators'": (["sk-"], _PLAIN),
    "Perplexity": (["pplx-"], _PLAIN),
    "Replicate": (["r8_"], _PLAIN),
    "Slack": (["xoxb-", "xoxp-"], _DASHED),
    "xAI": (["xai-"], _PLAIN),
}
_OTHERS = {
    "Fireworks": (["fw_"], _PLAIN),
    "Kaggle": (["KGAT_"], _DASHED),
    "NVIDIA": (["nvapi-"], _DASHED),
    "OpenRouter": (["sk-or-v1-"], _PLAIN),
}

REST_BY_PREFIX = {prefix: rest for prefixes, rest in (_SCANNED | _OTHERS).values() for prefix in prefixes}
