"""What a credential is. One never enters the store, the tables or any output, so each file is blanked as it is read.

This is the first level of the policy on what is private. `personal` is the second.
"""

import io
import os
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind
from dotenv import dotenv_values

BLANK = "…"

_PROVIDERS = "arc|anthropic|deepseek|gemini|google|groq|kaggle|mistral|openai|openrouter|together|wandb|xai"
# The ends of the names whose values are always credentials. `sort_key` and `eos_token` are not among them.
_NAME = (
    rf"(?:(?:api|access|master|secret|private|subscription|{_PROVIDERS})[-_]?keys?|secret|passw(?:or)?d|passphrase"
    r"|credentials?|authorization|cookies?|(?:access|api|auth|bearer|gh|github|hf|hub|id|refresh|session)[-_]?token)"
)
# Any other token, or variable that ends in `_KEY`, is one only if its value is long and has letters and digits.
_OTHER_TOKEN = r"""(?:token|(?-i:_KEY))(?=[\\"':= ]+(?=[\w.~+/=-]{12})(?=[\w.~+/=-]*\d)(?=[\w.~+/=-]*[a-z]))"""
_KEY = rf"(?i:{_NAME}|{_OTHER_TOKEN})"
_ACCOUNT_FIELD = r"(?i:user[-_]?(?:name|id))"
# Model names such as `xai-grok-4-fast-reasoning` have no such long run of letters and digits.
_FORMATS = r"""
    sk-(?:ant|proj|svcacct|admin|or)-[\w-]{24,} | (?:sk-|xai-|hf_|gsk_|gh[pousr]_|fw_|r8_)[A-Za-z0-9]{20,}[\w-]*
    | github_pat_\w{30,} | glpat-[\w-]{20,} | xox[abprs]-[\w-]{20,} | A[KS]IA[A-Z0-9]{16}\b | AIza[\w-]{35}
    | eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}
"""
_WORD = r"""(?!\xe2\x80\xa6)[^\s"'\\&]+"""  # A value within a text, unless it is blanked already.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))"
_STRING = r'"(?:\\.|[^"\\\n])*+"'


def _nested(text: str, depth: int) -> str:
    """An array or an object, as far as it goes. `text` is the only way in which it may hold a quotation mark."""
    inner = f"|{_nested(text, depth - 1)}" if depth else ""
    return rf"""[\[{{] (?:{text}|[^\[\]{{}}"]{inner})*+ [\]}}]?"""


_BY_FORMAT = rf"""
    {_START} (?P<token> {_FORMATS} )
    | -----BEGIN[A-Z ]*PRIVATE[ ]KEY----- (?P<pem> (?:[A-Za-z0-9+/=]|\\+[rn])+ )
    | :// (?P<login> [^\s/@:"'\\]*:{_WORD.replace("&]", "/@]")} ) @
"""
_BY_NAME = rf"""
    | (?P<pair> (?:KEYS) (?P<quote>\\*+") \s*:\s* )
        (?P=quote) (?P<text> (?:(?!(?P=quote))(?:\\.|[^"\n]))++ ) (?P=quote)?
    | {_KEY} " \s*:\s* (?P<group> {_nested(_STRING, 4)} )
    | {_KEY} \\++" \s*:\s* (?P<group_in_text> {_nested(r"\\.", 4)} )
    | {_KEY} ' \s*:\s* ' (?P<quoted> (?!\xe2\x80\xa6)[^'"\\\n]+ )
    | (?:
        {_KEY} (?:=|[ ]=[ ](?=\\*["'])) (?:\\*["'])?
        | --[\w-]{{0,40}}?{_KEY}[ ](?!-) | [?&](?i:key|token|sig|signature)=
    ) (?P<setting> (?![,}}\]]){_WORD} )
    | {_KEY} \\*+" \s*:\s* (?P<number> \d{{6,}}+ ) (?=\s*[,}}])
    | (?:
        (?:[Bb]earer|Basic)[ ] | {_KEY} [ ]?[:=][ ]? (?:\\*["'])?
        | {_KEY} \\*+" ,\s* (?:\\*+"value\\*+"\s*:\s*)? \\*+"
    ) (?P<odd_word> (?=[\w.~+/=-]*\d) (?=[\w.~+/=-]*[A-Za-z]) [\w.~+/=-]{{8,}}+ ) (?!\\*"\s*:)
"""
# The patterns are slow, so they look only near these. Past 64 of them, finding them takes five times as long.
_SIGNS = [
    *(end + mark for end in ("key", "oken") for mark in "\"\\'=:"),
    "keys\"", "keys\\", "Key", "KEY", "OKEN",
    "-key ", "_key ", "-token ", "_token ", "ecret", "ECRET", "assw", "ASSW", "assphrase", "redential",
    "REDENTIAL", "uthorization", "UTHORIZATION", "ookie", "OOKIE", "earer ", "Basic ",
    "sig=", "ignature=", "://", "user_", "user-", "username", "userName", "userId",
    "sk-", "xai-", "hf_", "gsk_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "fw_", "r8_", "github_pat_", "glpat-", "xox",
    "AKIA", "ASIA", "AIza", "eyJ",
]  # fmt: skip
_NEAR_BYTES = 64
# Logs are full of prose, addresses and Python's bare `key=`, which this turns away at a glance.
_ENDS_AS_A_NAME = re.compile(rb"""(?!://|(?<=[ (])key)[\w-]{0,12}(?:\\*["']| ?[=:]| [\w.~+/=-]{0,60}\d)""")
_SHORTEST_ECHO = 8  # A shorter value may be part of an ordinary word.
_VALUE_IN_GROUP = re.compile(rb'(\\*")(?:(?!\1)\\?.)*\1(\s*:)?')


_IN_CODE = _BY_FORMAT  # There a name such as `api_key` is followed by more code.
_IN_SETTINGS = _BY_FORMAT + _BY_NAME.replace("KEYS", _KEY)
_IN_CARDS = _BY_FORMAT + _BY_NAME.replace("KEYS", f"{_KEY}|{_ACCOUNT_FIELD}")


@cache
def _compiled(pattern: str) -> re.Pattern[bytes]:
    """Most files hold no sign of a credential, and then no stage pays for this."""
    return re.compile(pattern.encode(), re.VERBOSE)


def without_credentials(content: bytes, kind: str, known: Iterable[str] = ()) -> bytes:
    """`content` is a whole document, or some whole lines of a recording. No other byte changes.

    The account fields of a card go too. So do the `known` values, wherever they stand.
    """
    pattern = {"game-source": _IN_CODE, "config": _IN_SETTINGS, "metadata": _IN_SETTINGS}.get(kind, _IN_CARDS)
    values = frozenset(value.encode(errors="replace") for value in known)
    places = _finder(values).find_matches_as_indexes(content)
    if not any(sign >= len(_SIGNS) or _is_near(_compiled(pattern), content, start) for sign, start, _ in places):
        return content
    echoes = set(values)

    def blank(match: re.Match[bytes]) -> bytes:
        name = str(match.lastgroup)
        echoes.update(_named_value(match))
        if name == "text":
            return match["pair"] + b"null"
        start, end = match.span(name)
        if name == "number":
            return content[match.start() : start] + b"null"
        blanked = _VALUE_IN_GROUP.sub(_blank_value, match[name]) if name.startswith("group") else BLANK.encode()
        return content[match.start() : start] + blanked + content[end : match.end()]

    kept = _compiled(pattern).sub(blank, content)
    for echo in sorted(filter(_is_telling, echoes), key=lambda echo: (-len(echo), echo)):
        kept = re.sub(rb'%b(?![\w-]*\\*"\s*:)' % re.escape(echo), BLANK.encode(), kept)
    return kept


def credentials_in(document: bytes) -> set[str]:
    """The values that a card or a settings file names as credentials. Another file may repeat them."""
    return {
        value.decode(errors="replace")
        for match in _compiled(_IN_SETTINGS).finditer(document)
        for value in _named_value(match)
    }


def _named_value(match: re.Match[bytes]) -> list[bytes]:
    is_named = match.lastgroup in {"text", "quoted", "setting"} and not _compiled(_ACCOUNT_FIELD).match(match[0])
    return [match[str(match.lastgroup)].removeprefix(b"Bearer ")] if is_named else []


def _is_near(pattern: re.Pattern[bytes], content: bytes, sign: int) -> bool:
    if pattern.match(content, sign):
        return True
    before = content[max(0, sign - _NEAR_BYTES) : sign]
    may_be_name = _ENDS_AS_A_NAME.match(content, sign) or b"--" in before
    return bool(may_be_name and pattern.search(content, sign - len(before), sign + _NEAR_BYTES))


def _blank_value(match: re.Match[bytes]) -> bytes:
    return match[0] if match[2] else match[1] + BLANK.encode() + match[1]


def _is_telling(value: bytes) -> bool:
    """A value that is a short word or a plain number may stand in a file by chance."""
    return len(value) >= _SHORTEST_ECHO and not re.fullmatch(rb"[\d\s,.\[\]]*|[a-z_]*|[A-Z_]*", value)


@lru_cache(maxsize=4)
def _finder(values: frozenset[bytes]) -> BytesAhoCorasick:
    signs = [*map(str.encode, _SIGNS), *sorted(filter(_is_telling, values))]
    return BytesAhoCorasick(signs, matchkind=MatchKind.LeftmostLongest, implementation=Implementation.DFA)


_VARIABLE = re.compile(rf"(?i:{_NAME}|(?:^|_)token)$")


def known_credentials() -> set[str]:
    """The values of the variables that are named like a credential, in the environment and in `.env` files above."""
    folder = Path.cwd()
    files = (each / ".env" for each in (folder, *folder.parents))
    variables = [*os.environ.items(), *(pair for file in files if file.is_file() for pair in _variables_in(file))]
    return {value.strip() for name, value in variables if value and _VARIABLE.search(name)}


def _variables_in(file: Path) -> Iterable[tuple[str, str | None]]:
    return dotenv_values(stream=io.StringIO(file.read_text("utf-8-sig", errors="replace"))).items()
