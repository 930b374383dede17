"""Keeping keys, user names and local paths out of what is published about an evaluation."""

import re
from collections.abc import Iterator
from typing import Any

from arcledger.read import limits

_PRIVATE_KEY = re.compile(
    r"api[-_]?key|access[-_]?key|secret|passw|credential|authorization|cookie|(^|[-_])(key|token|user|login|owner)$"
    r"|(?-i:[a-z](Key|Token|User))$|user[-_]?(name|id)|e-?mail|account|author$",
    re.IGNORECASE,
)
_PRIVATE_TEXT = re.compile(
    r"""(?<![\w:/.~-])(?:~|\.\.)?(?:/[^\s/"':,;=]+){2,}/?  # A path,
    | \b[A-Za-z]:\\[^\s"']+ | \bfile://\S+                  # also as Windows or a browser writes it.
    | (?<=://)[^\s/@]+@ | (?<=[?&])(?:\w*(?:key|token|sig\w*))=[^\s&]+  # The secrets in an address.
    | \b(?:sk|hf|ghp|xai)[-_][\w-]{16,} | (?<![\w.+-])[\w.+-]++@[\w-]+\.[a-z]{2,}\b(?!:)
    """,
    re.VERBOSE,
)
# A setting within a text, as in a command line: `--api-key VALUE` or `HF_TOKEN=VALUE`.
_SETTING = re.compile(r"(?<![\w?&-])(--[\w-]++(?= [^-])|[\w-]++(?==))([ =])[^\s&]+")
_SHORTEST_ECHO = 8  # A shorter name is blanked only where it stands alone, since it may be part of an ordinary word.


def secrets_in(document: Any) -> set[str]:
    return set(_secrets(document, limits.NESTING))


def scrubbed(document: Any, secrets: set[str] | None = None) -> Any:
    """The document without its private keys, and with their values blanked wherever else they stand."""
    return _scrub(document, secrets_in(document) if secrets is None else secrets, limits.NESTING)


def _secrets(value: Any, depth: int) -> Iterator[str]:
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children if depth else ():
        if isinstance(child, str) and child and isinstance(key, str) and _PRIVATE_KEY.search(key):
            yield child
        elif isinstance(child, dict | list):
            yield from _secrets(child, depth - 1)


def _scrub(value: Any, secrets: set[str], depth: int) -> Any:
    if not depth:
        return None
    if isinstance(value, dict):
        return {key: _scrub(child, secrets, depth - 1) for key, child in value.items() if not _PRIVATE_KEY.search(key)}
    if isinstance(value, list):
        return [_scrub(child, secrets, depth - 1) for child in value]
    if not isinstance(value, str):
        return value
    for secret in sorted(secrets, key=len, reverse=True):
        if value == secret or len(secret) >= _SHORTEST_ECHO:
            value = value.replace(secret, "…")
    value = _SETTING.sub(lambda found: f"{found[1]}{found[2]}…" if _PRIVATE_KEY.search(found[1]) else found[0], value)
    return _PRIVATE_TEXT.sub("…", value)
