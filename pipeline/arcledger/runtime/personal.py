"""What a personal detail is. One stays in the user's own tables, and leaves whatever is made to be published."""

import hashlib
import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from arcledger.runtime.credentials import BLANK

_PERSONAL_KEY = re.compile(
    r"(^|[-_])(user|login|owner|author|account|e?-?mail|host)([-_]?(name|id))?s?$|(?-i:[a-z](User|Author))$",
    re.IGNORECASE,
)
_PATH = re.compile(
    r"""(?: (?<![\w/.~…\\<-]) (?!//) | (?<=\\[nt]) | (?<=:///) )
        (?:file://|~\w*)? /[A-Za-z_.][^\s/\\"':,;=<>()]* (?:/[^\s/\\"':,;=<>()]+)+ /?
    # In JSON, `A:\n` is the end of a line and no drive.
    | (?<!\w) [A-Z]: (?!\\+[nrtu]) (?:(?:\\{1,2}|/) [^\s/\\"':,;]+ (?:(?:[ ]\w+){1,3}(?=[\\/]\S))?){2,}""",
    re.VERBOSE,
)
_ADDRESS = re.compile(r"(?<![\w.+-])(?!git@)[\w.+-]++@(?:[\w-]+\.)+[A-Za-z]{2,}\b|(?<=://)[^\s/@]+@")
_OPTION_NAME = re.compile("--(?:user(?:name)?|account|owner|mail-user)")
# On a command line, or in the text of a list of arguments.
_OPTION = re.compile(rf"""({_OPTION_NAME.pattern}(?:[= ]|\\*["'],\s*\\*["']))(?:[^\s"'\\]|\\++(?!["']))+""")
_FILE_NAME = re.compile(r"[/\\]([^/\\]+\.(?:jsonl?|ndjson|py|zip|tar|gz|zst|xz|bz2|txt|sql))$", re.IGNORECASE)


def public_text(text: str, folders: Iterable[str] = ()) -> str:
    """The text without addresses and local paths. Of a path to a data file, the file's name stays.

    `folders` are known to be local, which helps where their names have spaces in them.
    """
    if "/" in text or "\\" in text:
        for folder in folders:
            text = re.sub(rf"(?<![\w./…-]){re.escape(folder)}(?=[/\\])", BLANK, text) if folder in text else text
        text = _PATH.sub(lambda path: BLANK + (f"/{name[1]}" if (name := _FILE_NAME.search(path[0])) else ""), text)
    text = _ADDRESS.sub(BLANK, text) if "@" in text else text
    return _OPTION.sub(rf"\1{BLANK}", text) if "--" in text else text


def is_personal(key: str) -> bool:
    return bool(_PERSONAL_KEY.search(key))


def public_arguments(items: list[Any]) -> list[Any]:
    """A list of a program's arguments has an option's value in the item after it."""
    pairs = pairwise([None, *items])
    return [BLANK if isinstance(before, str) and _OPTION_NAME.fullmatch(before) else item for before, item in pairs]


def public_document(value: Any) -> Any:
    """Parsed JSON without personal details. It must not nest deeper than the readers allow."""
    if isinstance(value, dict):
        return {
            public_text(key): BLANK if is_personal(key) and child else public_document(child)
            for key, child in value.items()
        }
    if isinstance(value, list):
        return list(map(public_document, public_arguments(value)))
    return public_text(value) if isinstance(value, str) else value


def public_name(key: str, value: str) -> str:
    """A name is published, so a personal detail stands in it as a short hash, after a path's last part."""
    if public_text(value) == value and not is_personal(key.rpartition(".")[2]):
        return value
    last = public_text(value.rpartition("/")[2]) if value.count("/") > 2 else ""
    return f"{last}#{hashlib.sha256(value.encode()).hexdigest()[:6]}"
