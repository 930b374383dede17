"""How the tokens of the providers that agents use begin, and what follows.

The facts in `_SCANNED` are from the rules of gitleaks 8 (https://github.com/gitleaks/gitleaks) and Kingfisher
(https://github.com/mongodb/kingfisher). Neither is a Python library, and their other rules are for other trades.
Each length is a lower bound, since providers lengthen their tokens and people cut them short.
"""

_PLAIN = r"[A-Za-z0-9]{20}[\w-]*"  # A model's name, such as `xai-grok-4-fast-reasoning`, has no part that long.
_DASHED = r"[\w-]{20,}"
_BASE64 = r"[A-Za-z0-9+/]{40,}=*"
_GITLAB_KINDS = "pat|cbt|dt|ffct|ft|imt|agent|oas|ptt|rt|soat"

_SCANNED = {
    "Anthropic, OpenAI and its imitators": (["sk-"], rf"(?:(?:ant|proj|svcacct|admin)-{_DASHED}|(?:or-v1-)?{_PLAIN})"),
    "AWS": (["AKIA", "ASIA", "ABIA"], r"[A-Z0-9]{16}\b"),
    # A row of a board can begin so too, but has no digit.
    "AWS, other kinds": (["ACCA", "A3T"], r"(?=[A-Z]*\d)[A-Z0-9]{16,17}\b"),
    "AWS Bedrock": (["ABSK", "bedrock-api-key-"], _BASE64),
    "GitHub": (["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], _PLAIN),
    "GitLab": (["gl"], rf"(?:{_GITLAB_KINDS})-{_DASHED}(?:\.[0-9a-z]{{9}}\b)?"),
    "Google": (["AIza"], r"[\w-]{35}"),
    "Google OAuth": (["ya29."], r"[\w.-]{19,}[\w-]"),
    "Groq": (["gsk_"], _PLAIN),
    "Hugging Face": (["hf_", "api_org_"], _PLAIN),
    "JSON Web Token": (["eyJ"], r"[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}"),
    "Perplexity": (["pplx-"], _PLAIN),
    "Replicate": (["r8_"], _PLAIN),
    "Slack": (["xox"], rf"(?:e\.xox)?[abeoprs]-{_DASHED}"),
    "Slack apps": (["xapp-"], _DASHED),
    "xAI": (["xai-"], _PLAIN),
}
_OTHERS = {
    "Fireworks": (["fw_"], _PLAIN),
    "Kaggle": (["KGAT_"], _DASHED),
    "NVIDIA": (["nvapi-"], _DASHED),
}

REST_BY_PREFIX = {prefix: rest for prefixes, rest in (_SCANNED | _OTHERS).values() for prefix in prefixes}
