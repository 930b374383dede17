"""The store is pushed and shared, so what identifies a user is blanked on the way in. No other byte changes."""

import re

from arcledger.store.index import Kind

_TEXT = rb'(?:[^"\\\n]|\\.)*+'
_API_KEY = re.compile(rb'("api_key"\s*:\s*)"' + _TEXT + rb'"')
_CREDENTIAL = re.compile(
    rb'("[\w-]{0,64}?(?:api[-_]?key|user[-_]?(?:name|id)|secret|password|token)"\s*:\s*)"(' + _TEXT + rb')"',
    re.IGNORECASE,
)
_STRING = re.compile(rb'"(' + _TEXT + rb')"(\s*:)?')
_SHORTEST_ECHO = 8  # A shorter name may be part of an ordinary word, so it is blanked only where it stands alone.
_BLANK = "…".encode()


def blanked(content: bytes, kind: Kind) -> bytes:
    """`content` is a whole document, or some whole lines of a recording."""
    if kind == "game-source":
        return content
    if kind in {"recording", "metadata"}:
        return _API_KEY.sub(rb"\1null", content)
    secrets = {match[2] for match in _CREDENTIAL.finditer(content)}
    return without_echoes(_CREDENTIAL.sub(rb"\1null", content), secrets)


def without_echoes(document: bytes, secrets: set[bytes]) -> bytes:
    """Blanks the secrets in the values of a JSON document."""
    echoed = sorted((secret for secret in secrets if secret and secret in document), key=lambda s: (-len(s), s))

    def blank(match: re.Match[bytes]) -> bytes:
        text, is_key = match[1], match[2]
        for secret in echoed:
            if text == secret or len(secret) >= _SHORTEST_ECHO:
                text = text.replace(secret, _BLANK)
        return match[0] if is_key else b'"' + text + b'"'

    return _STRING.sub(blank, document) if echoed else document
