"""A file, with what its content and its name say, and the place that it is given."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import PurePosixPath
from typing import NamedTuple

import polars as pl

from arcledger.project.params import API_SOURCE, Source
from arcledger.read.about import About
from arcledger.read.cards import CardRun
from arcledger.read.inputs import Input
from arcledger.read.names import UUID, read_name, resolve_game_id
from arcledger.read.writers import recognise
from arcledger.read.writers.base import Writer
from arcledger.runtime.filenames import ARCHIVE
from arcledger.runtime.problems import Problem
from arcledger.validate.contents import Contents
from arcledger.validate.schemas import failures
from arcledger_schemas.codes import FindingCode
from arcledger_schemas.recordings import RecordingFile

_IS_UUID = re.compile(UUID).fullmatch
_COMMON_TAGS = {"agent", "human"}


class Evidence(IntEnum):
    """What an agent's name rests on. The higher wins."""

    SOURCE_NAME = 0
    FILE_NAME = 1
    CONTENT = 2
    USER = 3


class Label(NamedTuple):
    evidence: Evidence
    agent: str


class Folder(NamedTuple):
    path: str  # With its source's name in front.
    name: str

    @property
    def is_scorecard_id(self) -> bool:
        """The toolkit names a folder after its scorecard."""
        return bool(_IS_UUID(self.name))


type Slot = tuple[str, str | None, int | None]  # An evaluation of Duck's, a game id and a pass.


@dataclass(slots=True)
class DuckCard:
    """What the cards beside a Duck log say of its play."""

    slot: Slot
    run: CardRun
    log: "File"  # The one that is counted for that play, wherever it lies.


@dataclass(eq=False, slots=True)
class File:
    item: Input
    contents: Contents
    problems: list[Problem]
    writer: Writer | None
    game_id: str | None
    named_game_id: str | None
    folder: Folder
    label: Label
    is_human: bool
    duck_pass: int | None
    named_agent: str | None  # As its name has it, whatever the user calls it.
    duck_card: DuckCard | None = None
    part_of: "File | None" = None
    later_parts: "Sequence[File]" = ()
    copy_of: "File | None" = None
    repeated_guids: set[str | None] = field(default_factory=set)  # Its plays that are counted in another file.
    scorecard_id: str | None = None
    is_placed_by_folder: bool = False

    @property
    def is_card(self) -> bool:
        found = self.contents
        return self.item.kind != "recording" or (bool(found.cards) and not found.steps and found.is_whole)

    @property
    def is_sound(self) -> bool:
        return not any(problem.is_error for problem in self.problems)

    @property
    def is_used(self) -> bool:
        return self.copy_of is None and self.part_of is None and self.is_sound

    @property
    def abouts(self) -> list[About]:
        settings = [self.contents.settings] if self.contents.settings else []
        return settings + list(dict.fromkeys(run.about for run in self.contents.cards))

    def warn(self, code: FindingCode, message: str, line: int | None = None) -> None:
        self.problems.append(Problem(code, message, line or self.contents.first_line))


def name_files(items: list[Input], contents: list[Contents], sources: Mapping[str, Source]) -> list[File]:
    members = Counter(item.file for item in items if item.member)
    files = [
        _named(item, found, sources[item.source], is_alone=members[item.file] == 1)
        for item, found in zip(items, contents, strict=True)
    ]
    _label_downloads([file for file in files if file.item.source == API_SOURCE])
    return files


def _named(item: Input, found: Contents, source: Source, *, is_alone: bool) -> File:
    name, folders = read_name(item.path), item.path.removeprefix(item.prefix).split("/")[:-1]
    if is_alone and len(folders) > 1 and ARCHIVE.search(folders[-1]):
        folders.pop()  # An archive around one file is only a way to compress it.
    folder = Folder("/".join([item.source, *folders]), ARCHIVE.sub("", folders[-1] if folders else _root(item, source)))
    game_id, named_game_id = resolve_game_id(found.game_id, name, folder.name)
    label = Label(Evidence.FILE_NAME, name.agent) if name.agent else Label(Evidence.SOURCE_NAME, item.source)
    if source.agent:
        label = Label(Evidence.USER, source.agent.replace("{folder}", _first_folder(folders, item)))
    elif found.derived and found.derived.agent:
        label = Label(Evidence.CONTENT, found.derived.agent)
    writer = recognise(found.traits, name) if found.steps else None
    is_human = source.human and not found.derived
    duck_pass = int(name.duck_pass) if name.duck_pass and not any(play.guid for play in found.plays) else None
    problems = list(found.problems)
    return File(item, found, problems, writer, game_id, named_game_id, folder, label, is_human, duck_pass, name.agent)


def _first_folder(folders: list[str], item: Input) -> str:
    """Below the source, which may itself be an archive."""
    below = folders[1:] if len(folders) > 1 and ARCHIVE.sub("", folders[0]) == item.source else folders
    return ARCHIVE.sub("", below[0]) if below else item.source


def _root(item: Input, source: Source) -> str:
    """The name of the folder that holds a file at the top of its source."""
    root = PurePosixPath(source.path)
    name = root.parent.name if root.name == item.path else root.name
    return item.source if source.is_url or name in {"", ".."} else name


def _label_downloads(files: list[File]) -> None:
    """The API says in a card's or a session's tags and model who played."""
    abouts = {file.folder: about for file in files if file.is_card for about in file.abouts}
    for file in files:
        if about := abouts.get(file.folder):
            file.is_human = "human" in about.tags
            agent = (
                "human" if file.is_human else about.model or ",".join(t for t in about.tags if t not in _COMMON_TAGS)
            )
            file.label = Label(Evidence.CONTENT, agent) if agent else file.label


def check_files(files: list[File], published_levels: Mapping[str | None, int]) -> None:
    """Adds the problems of each recording as a whole."""
    rows = [
        {
            "file": number,
            "line": found.first_line,
            "steps": found.steps,
            "game_id": file.game_id,
            "named_game_id": file.named_game_id,
            "first_action": found.first_action,
            "other_line": found.other_line,
            "level_count": found.level_count,
            "most_levels": found.most_levels,
            "published_levels": published_levels.get(file.game_id),
            "is_whole": found.is_whole,
            "must_open_with_reset": file.writer.must_open_with_reset,
            "has_lost_actions": found.traits.has_lost_actions,
            "has_outcomes": found.traits.has_outcomes,
        }
        for number, file in enumerate(files)
        if file.writer and not file.part_of and (found := file.contents)
    ]
    for failure in failures(RecordingFile, pl.DataFrame(rows, RecordingFile.polars_schema())):
        files[failure.file].problems.append(failure.problem)
