"""What a recording's file name adds to its content."""

import re
from typing import Literal, NamedTuple

from arcledger.read.discover import COMPRESSED

Style = Literal["toolkit", "server", "agent", "duck", "other"]

UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_PUBLIC_GAME_ID = "[a-z0-9]{4}-(?:[0-9a-f]{12}|[0-9a-f]{8})"
_PATTERNS: tuple[tuple[Style, re.Pattern[str]], ...] = (
    ("server", re.compile(rf"(?:(?P<game_id>[^.]+)\.)?{UUID}(?:\.recording)?")),
    ("agent", re.compile(rf"(?P<game_id>[^.]+)\.(?P<agent>.+)\.{UUID}(?:\.recording)?")),
    ("toolkit", re.compile(rf"(?P<game_id>.+)-{UUID}")),
    ("duck", re.compile(r"(?P<game_id>.+)_(?P<repeat>p\d+)_events")),
    ("other", re.compile(rf"(?P<game_id>{_PUBLIC_GAME_ID})(?![0-9a-z]).*")),
)


class Name(NamedTuple):
    style: Style = "other"
    game_id: str | None = None
    agent: str | None = None
    repeat: str | None = None  # Which pass of an evaluation the file belongs to.


def stem_of(path: str) -> str:
    return re.sub(r"\.(jsonl?|ndjson)$", "", COMPRESSED.sub("", path.rpartition("/")[2]), flags=re.IGNORECASE)


def read_name(path: str) -> Name:
    stem = stem_of(path)
    for style, pattern in _PATTERNS:
        if match := pattern.fullmatch(stem):
            return Name(style, **match.groupdict())
    return Name()


def resolve_game_id(content: str | None, name: Name, folder: str) -> tuple[str | None, str | None]:
    """The recording's game id, and the other one that its file or folder name gives, if any."""
    if content is None:
        return name.game_id, None
    game, _, version = content.partition("-")
    for claim in (name.game_id, folder if re.fullmatch(_PUBLIC_GAME_ID, folder) else None):
        if claim is None or claim in {game, content}:
            continue
        if not version and claim.startswith(f"{game}-"):
            return claim, None
        is_game_id = claim.startswith(f"{game}-") or re.fullmatch(_PUBLIC_GAME_ID, claim) or name.style == "agent"
        if is_game_id and not claim.startswith((f"{content}-", f"{content}_", f"{content}.")):
            return content, claim
    return content, None
