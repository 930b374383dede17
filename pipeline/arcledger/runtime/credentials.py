"""What a credential is. One never enters the store, the tables or any output, so each file is blanked as it is read.

1. In a card, settings or metadata, a key's name decides. Under a name such as `key`, the value must be random too.
2. In free text, a token is blanked if it has a provider's format, or if it is random and follows a credential's name.
3. A random token that was found either way, or in the environment, is blanked wherever it stands.

This is the first level of the policy on what is private. `personal` is the second.
"""

import io
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, MatchKind
from dotenv import dotenv_values

from arcledger.runtime.token_formats import REST_BY_PREFIX
from arcledger.runtime.token_marks import MARK, marked_tokens

type Tokens = frozenset[bytes]

BLANK = "…"
EDITION = 1  # Rises when the rules come to find more, so that what is stored is searched again.


def _pattern(text: str) -> re.Pattern[bytes]:
    return re.compile(text.encode())


# A random token is long, and has a UUID in it, or ten letters and digits in a row that are nothing ordinary.
_LONG = r"[\w.~+/=%-]{15,}[\w+/=-]"
_UUID = _pattern(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ROW = _pattern(r"[A-Za-z0-9]{10,}")
_ORDINARY_ROWS = {
    "words": r"(?:(?:[A-Z][a-z]{2,}+|[a-z]{3,}+|[A-Z]{3,}+)\d?)++",
    "moves, as in R3D2": r"(?:[A-Z]\d\d?+)++",
    "cells of a board": r"(?=.*?(.)\1{5})[A-Za-z]+",
}
_NUMBER = _pattern(r"[\d.eE+-]+")
_ORDINARY = _pattern("|".join(_ORDINARY_ROWS.values()))

# How a name ends that can only be a credential's. `sort_key` and `eos_token` are ordinary settings.
_KEYS = "api access master secret private subscription"
_TOKENS = "access api auth bearer refresh session (?<![a-z])id"
_NAMES = [
    *(f"{kind}[-_ ]?keys?" for kind in _KEYS.split()),
    *(f"{kind}[-_ ]?token" for kind in _TOKENS.split()),
    *("secrets?", "passw(?:or)?d", "passphrase", "credentials?", "authorization", "cookies?"),
]
_NAME = f"(?i:{'|'.join(_NAMES)})"
_ACCOUNT = "(?i:user[-_]?(?:name|id))"

# Rule 1. A key may have a number after its name.
_KEY = _pattern(rf"{_NAME}(?:[-_]?\d+)?\Z")
_LAST_WORDS = ("key", "token", "pwd", "pass", "auth")
_LAST_WORD = "|".join(rf"(?<![A-Za-z])(?i:{word})|(?<=[a-z0-9]){word.title()}" for word in _LAST_WORDS)
_KEY_OF_RANDOM = _pattern(rf"(?:{_LAST_WORD})[sS]?(?:[-_]?\d+)?\Z")
_ACCOUNT_KEY = _pattern(rf"{_ACCOUNT}\Z")
_KEY_END = _pattern(r'[\w-]{0,8}+(?P<quote>\\*+")\s*:\s*')
_STRING_OR_PIN = r'%b(?:(?!%b)(?:\\.|[^"\n]))++(?:%b)?|\d{6,}+(?=\s*[,}])'
_PART_OF_GROUP = _pattern(r'"(?P<text>(?:\\.|[^"\\])*+)"(?P<colon>\s*:)?|(?P<opening>[\[{])|(?P<closing>[\]}])')
_KEY_OF_A_CARD = _pattern(r'"(?:card_id|cards|environments)"\s*:')

# Rule 2. Since the value must be random, more names will do, and a variable's name may go on, as in `API_KEY_PROD`.
_NAME_END = r"s?(?:[-_]?\d+|(?:_[A-Z0-9]+)+)?"
_OTHER_NAMES = r"(?i:token|bearer|basic|[?&]key|api_key_\w+|[a-z0-9][-_]key|(?<![a-z])pwd|_pass)|_KEY|_PAT|GAMESESSION"
_LOOSE_NAME = _pattern(rf"(?:{_NAME}|{_OTHER_NAMES}){_NAME_END}\Z")
_QUOTE = r"""\\*+["']"""
_BETWEEN = (" is(?= )", " provided", r"str\b", r"SecretStr\(", r":(?:\\n|\n)", r" \|", "%3D", r"[ \t:=>\[\]`*]", _QUOTE)
_ASSIGNMENT = rf"(?:{'|'.join(_BETWEEN)})++"
_NEXT_IN_LIST = rf"{_QUOTE},\s*(?:{_QUOTE}value{_QUOTE}\s*:\s*)?{_QUOTE}"
_AFTER_NAME = _pattern(
    rf"(?i:{_NAME_END})(?:(?P<list>{_NEXT_IN_LIST})|(?P<assignment>{_ASSIGNMENT}))(?P<token>{_LONG})"
)
_WHOLE_STRING = _pattern(r"""["'][\w-]+\Z""")
# A word also starts after an escaped character, and after a terminal's colour code.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=\\u[0-9a-fA-F]{4})|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"
# Each pattern matches from where its sign begins.
_FORMATS = {
    **{prefix: rf"{_WORD_START}(?P<token>{re.escape(prefix)}{rest})" for prefix, rest in REST_BY_PREFIX.items()},
    "PRIVATE KEY-----": r"PRIVATE KEY-----(?P<token>(?:[A-Za-z0-9+/=]|\\+[rn]|\r?\n(?=[A-Za-z0-9+/=]+\r?\n))+)",
    "://": r"""://(?P<token>[^\s/@:"'\\]*:[^\s/@"'\\]+|[\w-]{20,})@""",
    "sig=": rf"(?<=[?&])sig=(?P<token>{_LONG})",
    "ignature=": rf"(?:(?<=[?&][Ss])|(?<=X-Amz-S)|(?<=X-Goog-S))ignature=(?P<token>{_LONG})",
}

# Patterns are slow, so they look only where one of these stands. Past 64 signs, finding them takes five times as long.
_LAST_LETTERS = ["key", "oken", "ecret", "assword", "asswd", "assphrase", "redential", "uthorization", "ookie", "earer"]
_SIGNS = [*_FORMATS, *_LAST_LETTERS, *map(str.upper, _LAST_LETTERS), "Key", "Basic", "user", "GAMESESSION"]
_SIGNS += ["pwd", "PWD", "Pwd", "_pass", "_PASS", 'auth"']
# Duck counts tokens on each action, which would be most of the signs in its files.
_COUNT_OF_TOKENS = _pattern(r'tokens(?=": ?\d{1,5}[,}\s])')
_FORMAT_OF_SIGN = dict(enumerate(map(_pattern, _FORMATS.values())))
_HOLDS_A_BLANK = _pattern(rf"{BLANK}|\\u2026")
_LONGEST_NAME = 64


class _Found(NamedTuple):
    start: int
    end: int
    blank: bytes = BLANK.encode()
    is_token: bool = True  # An account's id is private on its card, and means nothing elsewhere.


def without_credentials(content: bytes, kind: str, known: Tokens = frozenset(), *, is_searched: bool = False) -> bytes:
    """`content` is a whole document, or some whole lines of a recording or a log. No other byte changes.

    Where it `is_searched` already, only the `known` tokens are looked for.
    """
    while True:  # A blank can uncover a name, and a second call must change nothing.
        found = [] if is_searched else _found_in(content, kind)
        tokens = _tokens_among(found, content).union(marked_tokens(content, known))
        kept = _blanked(content, found)
        for each in filter(None, (tokens, known)):
            matches = _finder(each).find_matches_as_indexes(kept)
            kept = _blanked(kept, [_Found(start, end) for _, start, end in matches])
        if kept is content:
            return content
        content, is_searched = kept, False


def tokens_named_in(content: bytes, kind: str) -> Tokens:
    """Another file may repeat them with nothing to know them by."""
    return search(content, kind) or frozenset()


def search(content: bytes, kind: str) -> Tokens | None:
    """The tokens that it names, and the marks of others. None if there is nothing in it to blank."""
    if not (found := _found_in(content, kind)):
        return None
    texts = (content[each.start : each.end] for each in found)
    return _tokens_among(found, content).union(filter(MARK.fullmatch, texts))


def tokens_in_environment() -> Tokens:
    """Those that the variables hold, also in the `.env` files of this folder and above."""
    variables: list[tuple[str, str | None]] = list(os.environ.items())
    for file in filter(Path.is_file, (folder / ".env" for folder in (Path.cwd(), *Path.cwd().parents))):
        variables += dotenv_values(stream=io.StringIO(file.read_text("utf-8-sig", errors="replace"))).items()
    values = [(name, os.fsencode(value)) for name, value in variables if value]
    inside = (token for _, value in values for token in tokens_named_in(value, "log"))  # Such as a URL's password.
    return random_tokens(value for name, value in values if is_credential(name)).union(inside)


def is_credential(name: str) -> bool:
    """Whether a random token under this name is one."""
    return bool(_LOOSE_NAME.search(name[-_LONGEST_NAME:].encode(errors="replace")))


def random_tokens(texts: Iterable[bytes]) -> Tokens:
    return frozenset(filter(_is_random, (word for text in texts for word in re.findall(_LONG.encode(), text))))


def _is_random(word: bytes) -> bool:
    is_ordinary = _NUMBER.fullmatch(word) or all(map(_ORDINARY.fullmatch, _ROW.findall(word)))
    return bool(_UUID.search(word)) or not is_ordinary


def _found_in(content: bytes, kind: str) -> list[_Found]:
    found: list[_Found] = []
    is_parsed = kind == "recording" or (
        kind != "log" and content[:_LONGEST_NAME].lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in b"{["
    )
    searched = _COUNT_OF_TOKENS.sub(b"counts", content) if kind == "scorecard" else content
    for sign, start, end in _SIGN_FINDER.find_matches_as_indexes(searched):
        if found and start < found[-1].end:
            continue
        if sign in _FORMAT_OF_SIGN:
            if token := _FORMAT_OF_SIGN[sign].match(content, start):
                found.append(_Found(*token.span("token")))
        elif (
            is_parsed
            and (key := _KEY_END.match(content, end - content.endswith(b'"', 0, end)))
            and (values := _by_key(content, key, kind))
        ):
            found += values
        elif kind != "game-source" and (named := _AFTER_NAME.match(content, end)) and _is_named_token(content, named):
            found.append(_Found(*named.span("token")))
    # What holds a blank has been dealt with, perhaps by an earlier release and in another way.
    return [each for each in found if not _HOLDS_A_BLANK.search(content, each.start, each.end)]


def _by_key(content: bytes, key: re.Match[bytes], kind: str) -> list[_Found]:
    """A string becomes null, and so does a PIN. An array or an object keeps its shape."""
    quote, name = key["quote"], _before(content, key.start("quote"))
    is_account = kind in {"scorecard", "recording"} and bool(_ACCOUNT_KEY.search(name))
    is_sure = is_account or (_KEY.search(name) and _is_a_setting(content, key, name, kind))
    # In a text that a card holds, such as a thought, `key` is an ordinary word.
    if not is_sure and not (quote == b'"' and _KEY_OF_RANDOM.search(name) and _is_a_setting(content, key, name, kind)):
        return []
    if value := re.compile(_STRING_OR_PIN.encode() % ((re.escape(quote),) * 3)).match(content, key.end()):
        values = [_Found(*value.span(), b"null", not is_account)]
    else:
        is_group = quote == b'"' and content.startswith((b"[", b"{"), key.end())
        values = list(_strings_of_group(content, key.end())) if is_group else []
    return values if is_sure else [each for each in values if _tokens_among([each], content)]


def _is_a_setting(content: bytes, key: re.Match[bytes], name: bytes, kind: str) -> bool:
    """A recording is free text apart from its card. A text in a card may be JSON settings, or a thought of secrets."""
    if kind != "recording":
        return key["quote"] == b'"' or not name.lower().endswith((b"secret", b"secrets"))
    line = content[content.rfind(b"\n", 0, key.start()) + 1 : content.find(b"\n", key.start()) + 1 or None]
    return b'"action_input"' not in line and bool(_KEY_OF_A_CARD.search(line))


def _strings_of_group(content: bytes, start: int) -> Iterator[_Found]:
    depth = 0
    for part in _PART_OF_GROUP.finditer(content, start):
        if part["text"] and not part["colon"]:
            yield _Found(*part.span("text"))
        depth += bool(part["opening"]) - bool(part["closing"])
        if not depth:
            return


def _is_named_token(content: bytes, named: re.Match[bytes]) -> bool:
    """In a list the name must be a whole string. A thought that ends in "the secret" does not name the next cell."""
    name = _before(content, named.start("list" if named["list"] else "assignment"))
    is_name = _LOOSE_NAME.search(name) and (not named["list"] or _WHOLE_STRING.search(name))
    return bool(is_name) and _is_random(named["token"])


def _before(content: bytes, end: int) -> bytes:
    return content[max(0, end - _LONGEST_NAME) : end]


def _tokens_among(found: list[_Found], content: bytes) -> Tokens:
    return random_tokens(content[each.start : each.end] for each in found if each.is_token)


def _blanked(content: bytes, found: list[_Found]) -> bytes:
    parts, done = [], 0
    for start, end, blank, _ in found:
        parts += [content[done:start], blank]
        done = end
    return b"".join([*parts, content[done:]]) if found else content


@lru_cache(maxsize=4)
def _finder(tokens: Tokens) -> BytesAhoCorasick:
    return BytesAhoCorasick(sorted(tokens), matchkind=MatchKind.LeftmostLongest)


_SIGN_FINDER = BytesAhoCorasick([sign.encode() for sign in _SIGNS], matchkind=MatchKind.LeftmostLongest)
