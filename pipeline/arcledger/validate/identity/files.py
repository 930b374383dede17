"""A file, with what its content, its name and its folder say."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import PurePosixPath

import msgspec
import polars as pl
from msgspec.structs import replace

from arcledger.formats.about import About
from arcledger.formats.inputs import Input
from arcledger.formats.names import Folder, Name, folder_of, read_name, resolve_game_id
from arcledger.formats.writers import duck, recognise, writer_called
from arcledger.formats.writers.base import Writer
from arcledger.project.params import API_SOURCE, Source
from arcledger.runtime.filenames import ARCHIVE, is_of_file
from arcledger.runtime.models import failures
from arcledger.runtime.problems import Problem
from arcledger.validate.contents import Contents
from arcledger_schemas.codes import FindingCode
from arcledger_schemas.recordings import RecordingFile


class File(msgspec.Struct, eq=False):
    item: Input
    contents: Contents
    problems: list[Problem]
    name: Name
    writer: Writer | None
    game_id: str | None
    named_game_id: str | None  # Another game id that its name or folder gives.
    folder: Folder
    folder_name: str
    label: str | None  # The agent's name, if the user gave one.
    is_human: bool
    is_of_duck_run: bool  # It lies in `artifacts`, or it is `benchmark.json`.
    is_card: bool
    derivation: str | None  # How arcledger made it of another play. It is never that play, whatever its guid or name.
    later_parts: "Sequence[File]" = ()
    part_of: "File | None" = None
    group: str | None = None

    @property
    def key(self) -> str:
        return f"{self.item.source}/{self.item.path}"

    @property
    def is_official_card(self) -> bool:
        """It speaks of an evaluation. A card that was written out is one play, and lies in its folder as any other."""
        return self.is_card and not self.item.written_out

    @property
    def scorecard(self) -> str | None:
        """The evaluation that it says it belongs to."""
        return self.item.written_out.scorecard if self.item.written_out else None

    @property
    def player(self) -> About:
        """What it says, as a card would, of who played."""
        written_out = self.item.written_out
        return About(written_out.agent, written_out.model, written_out.commit) if written_out else About()

    @property
    def is_sound(self) -> bool:
        return not self.problems or not any(problem.is_error for problem in self.problems)

    @property
    def duck_pass(self) -> int | None:
        return None if self.name.duck_pass is None or self.derivation else int(self.name.duck_pass)

    @property
    def abouts(self) -> list[About]:
        settings = [self.contents.settings] if self.contents.settings else []
        return settings + list(dict.fromkeys(run.about for run in self.contents.cards))

    def warn(self, code: FindingCode, message: str, line: int | None = None) -> None:
        self.problems.append(Problem(code, message, line or self.contents.first_line))


def name_files(items: list[Input], contents: list[Contents], sources: Mapping[str, Source]) -> list[File]:
    files = [_named(item, found, sources[item.source]) for item, found in zip(items, contents, strict=True)]
    # The API says in a card's or a session's tags that a person played.
    downloads = [file for file in files if file.item.source == API_SOURCE]
    peoples = {file.folder for file in downloads if file.is_card and any("human" in a.tags for a in file.abouts)}
    for file in downloads:
        file.is_human = file.folder in peoples
    return files


def shared_depth(*folders: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(lambda parts: len(set(parts)) == 1, zip(*folders, strict=False)))


def _named(item: Input, found: Contents, source: Source) -> File:
    name, place, written_out = _name_of(item), folder_of(item), item.written_out
    folder = duck.run_folder(place)
    folder_name = folder[-1] if len(folder) > 1 else _root(item, source)
    game_id, named_game_id = resolve_game_id(found.game_id, name, folder_name)
    if written_out and found.cards:
        found = replace(found, cards=[replace(run, game_id=written_out.game_id) for run in found.cards])
    writer = (
        writer_called(written_out.writer)
        if written_out
        else recognise(found.traits, name.style)
        if found.steps
        else None
    )
    return File(
        item,
        found,
        list(found.problems),
        name,
        writer if found.steps else None,
        written_out.game_id if written_out else game_id,
        None if written_out else named_game_id,
        folder,
        folder_name,
        source.agent and source.agent.replace("{folder}", folder[1] if len(folder) > 1 else item.source),
        is_human=source.human and not found.derived,
        is_of_duck_run=folder != place or any(run.duck_pass is not None and not run.events for run in found.cards),
        is_card=item.kind != "recording" or (bool(found.cards) and not found.steps and found.is_whole),
        derivation=found.derived.how if found.derived else None,
    )


def _name_of(item: Input) -> Name:
    """A play that was taken out of a larger file has no name of its own."""
    if not (written_out := item.written_out) or not written_out.is_part_of_a_file:
        return read_name(item.path)
    if written_out.duck_pass is None:
        return Name(game_id=written_out.game_id, agent=written_out.agent)
    return Name("duck", written_out.game_id, None, str(written_out.duck_pass))


def _root(item: Input, source: Source) -> str:
    """The name of the folder that holds a file at the top of its source."""
    root = PurePosixPath(source.path)
    name = root.parent.name if is_of_file(item.path, root.name) else root.name
    return item.source if source.is_url or name in {"", ".."} else ARCHIVE.sub("", name)


def check_files(files: list[File], published_levels: Mapping[str | None, int]) -> None:
    """Adds the problems of each recording as a whole."""
    numbers = [number for number, file in enumerate(files) if file.writer and not file.part_of]
    own = [files[number] for number in numbers]
    contents = [file.contents for file in own]
    columns = {
        "file": numbers,
        "line": [found.first_line for found in contents],
        "steps": [found.steps for found in contents],
        "game_id": [file.game_id for file in own],
        "named_game_id": [file.named_game_id for file in own],
        "first_action": [found.first_action for found in contents],
        "other_line": [found.other_line for found in contents],
        "level_count": [found.level_count for found in contents],
        "most_levels": [found.most_levels for found in contents],
        "published_levels": [published_levels.get(file.game_id) for file in own],
        "is_whole": [found.is_whole for found in contents],
        "must_open_with_reset": [file.writer and file.writer.must_open_with_reset for file in own],
        "has_lost_actions": [found.traits.has_lost_actions for found in contents],
        "has_outcomes": [found.traits.has_outcomes for found in contents],
    }
    for failure in failures(RecordingFile, pl.DataFrame(columns, RecordingFile.polars_schema())):
        files[failure.file].problems.append(failure.problem)
