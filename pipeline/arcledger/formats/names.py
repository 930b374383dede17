"""What a file's name and folder add to its content."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from arcledger.formats.inputs import Input
from arcledger.runtime.filenames import ARCHIVE, COMPRESSED

Style = Literal["toolkit", "server", "agent", "duck", "other"]

UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# Eight digits that read as a date are not taken for a version.
_PUBLIC_GAME_ID = "[a-z0-9]{4}-(?!2[0-9][0-9]{2}[01][0-9][0-3][0-9])(?:[0-9a-f]{12}|[0-9a-f]{8})"
_COPY_MARK = r"(?: ?\(\d+\)| \d+|[ _-]+[Cc]opy.*)*"  # What browsers and file managers add.
# As in "Copy of " or "run3_", and never part of a uuid. No game id has a space.
_REMARK = rf"(?:(?:(?!{UUID})[^.])*(?: |[_-](?={_PUBLIC_GAME_ID}[_.])))?"
_STEMS: dict[Style, str] = {
    "server": rf"{_REMARK}(?:(?P<game_id>[^.]+)\.)?(?P<uuid>{UUID})(?:\.recording)?",
    "agent": rf"{_REMARK}(?P<game_id>[^.]+)\.(?P<agent>.+)\.(?P<uuid>{UUID})(?:\.recording)?",
    "toolkit": rf"{_REMARK}(?P<game_id>.+)-(?P<uuid>{UUID})",
    "duck": rf"{_REMARK}(?P<game_id>.+)_p(?P<duck_pass>\d{{1,9}})(?![0-9a-z])(?:_events|_viewer_data)?",
    "other": rf"{_REMARK}(?P<game_id>{_PUBLIC_GAME_ID})(?![0-9a-z])",
}
_PATTERNS = {style: re.compile(rf"{stem}(?P<suffix>.*?){_COPY_MARK}") for style, stem in _STEMS.items()}
# Most names are the toolkit's own, and trying the patterns above on one takes ten times as long.
_PLAIN_NAME = re.compile(rf"(?P<game_id>{_PUBLIC_GAME_ID})-(?P<uuid>{UUID})\.jsonl")
_IS_PUBLIC_GAME_ID = re.compile(_PUBLIC_GAME_ID).fullmatch
_MOST_REMEMBERED = 1024


class Name(NamedTuple):
    style: Style = "other"
    game_id: str | None = None
    agent: str | None = None
    duck_pass: str | None = None
    uuid: str | None = None  # The guid, except in the agents repository's names.
    suffix: str = ""  # What follows the name that the writer gave, apart from a file manager's marks.

    @property
    def is_of_model_calls(self) -> bool:
        """Whether this is what Duck calls its log of requests, which is never a play."""
        return self.style == "duck" and self.suffix == "_requests"

    @property
    def duck_slot(self) -> tuple[str | None, int] | None:
        """The game id and the pass, if this is just the name that Duck gives a log."""
        return (self.game_id, int(self.duck_pass)) if self.duck_pass and not self.suffix else None


def is_uuid(text: str) -> bool:
    return bool(re.fullmatch(UUID, text))


@lru_cache(_MOST_REMEMBERED)
def game_of(game_id: str | None) -> str:
    """As the SQL macro of this name: Duck numbers the repeats of a game, and each is a game of its own."""
    return str(game_id) if re.fullmatch(r".+_\d+", game_id or "") else (game_id or "").partition("-")[0]


def class_of(game_id: str, class_name: str | None) -> str:
    """The class that the toolkit loads."""
    return class_name or game_id[:1].upper() + game_id[1:4]


def stem_of(path: str) -> str:
    return re.sub(r"\.(jsonl?|ndjson)(\.txt)?$", "", COMPRESSED.sub("", path.rpartition("/")[2]), flags=re.IGNORECASE)


def read_name(path: str) -> Name:
    if plain := _PLAIN_NAME.fullmatch(path, path.rfind("/") + 1):
        return Name("toolkit", plain["game_id"], uuid=plain["uuid"])
    stem = stem_of(path)
    for style, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(stem):
            return Name(style, **match.groupdict())
    return Name()


def resolve_game_id(content: str | None, name: Name, folder: str) -> tuple[str | None, str | None]:
    """The recording's game id, and the other one that its file or folder name gives, if any."""
    if content is None:
        return name.game_id, None
    game, _, version = content.partition("-")
    for claim in (name.game_id, folder if _IS_PUBLIC_GAME_ID(folder) else None):
        if claim is None or claim in {game, content}:
            continue
        if not version and claim.startswith(f"{game}-"):
            return claim, None
        if _is_other_game_id(claim, content) or (name.style == "agent" and re.fullmatch("[a-z0-9]{4}", claim)):
            return content, claim
    return content, None


def _is_other_game_id(claim: str, content: str) -> bool:
    """People also name files after a run or a date, as in `ls20-retry` or `eval-20260414`."""
    if claim.startswith((f"{content}-", f"{content}_", f"{content}.")):
        return False
    if _IS_PUBLIC_GAME_ID(claim):
        return True
    return not _IS_PUBLIC_GAME_ID(content) and claim.startswith(f"{content.partition('-')[0]}-")


type Folder = tuple[str, ...]  # Its source's name, and then the folders below that.


def folder_of(item: Input) -> Folder:
    """An archive is a folder, unless it only packs one file, or a folder of its own name."""
    return _folder_at(item.source, tuple(item.path_of_file.removeprefix(item.prefix).split("/")[:-1]), item.is_alone)


@lru_cache(1)  # Files come a folder at a time.
def _folder_at(source: str, parts: tuple[str, ...], is_alone: bool) -> Folder:
    folders, was_archive = [source], False
    for part in parts:
        name = ARCHIVE.sub("", part)
        is_wrapping = name != part and is_alone and part == parts[-1] and not is_uuid(name)
        is_repeat = name == folders[-1] and (was_archive or name != part)
        if not is_wrapping and not is_repeat:
            folders.append(name)
        was_archive = name != part
    return tuple(folders)
