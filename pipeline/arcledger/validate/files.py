"""Setting each file's contents beside its name, folder and source."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from arcledger.project.params import Source
from arcledger.read.inputs import Input
from arcledger.read.names import UUID, read_name, resolve_game_id, stem_of
from arcledger.read.writers import recognise
from arcledger.runtime.filenames import ARCHIVE
from arcledger.runtime.problems import Problem
from arcledger.validate.contents import Contents
from arcledger.validate.schemas import failures
from arcledger_schemas.recordings import RecordingFile

_COLUMNS = {
    **dict.fromkeys(("source", "path", "stem", "folder", "folder_name", "recording_hash", "writer"), pl.String),
    **dict.fromkeys(("game_id", "named_game_id", "played_game_id", "agent", "repeat", "first_action"), pl.String),
    **dict.fromkeys(("file", "line", "lines", "steps", "level_count", "most_levels", "other_line"), pl.Int32),
    **dict.fromkeys(("is_card", "is_human", "is_whole", "has_frames", "has_outcomes", "has_lost_actions"), pl.Boolean),
    **dict.fromkeys(("has_reset_flags", "is_from_local_engine", "must_open_with_reset"), pl.Boolean),
    "bytes": pl.Int64,
}


def check_files(
    items: list[Input], contents: list[Contents], sources: Mapping[str, Source]
) -> tuple[pl.DataFrame, list[tuple[Input, Problem]]]:
    """One row a recording or scorecard file, and all of their problems."""
    pairs = list(zip(items, contents, strict=True))
    table = pl.DataFrame(
        [_row(n, item, found, sources[item.source]) for n, (item, found) in enumerate(pairs)], _COLUMNS
    )
    problems = [(item, problem) for item, found in pairs for problem in found.problems]
    problems += [(items[failure.file], failure.problem) for failure in failures(RecordingFile, table)]
    is_scorecard_id = pl.col("folder_name").str.contains(f"^{UUID}$")
    is_unique = pl.col("folder").n_unique().over("folder_name") == 1
    folder_id = pl.when(is_scorecard_id | is_unique).then("folder_name").otherwise("folder")
    checked_only = (
        "file",
        "named_game_id",
        "other_line",
        "first_action",
        "must_open_with_reset",
        "folder",
        "folder_name",
    )
    return table.with_columns(folder_id=folder_id).drop(checked_only), problems


def _row(number: int, item: Input, found: Contents, source: Source) -> dict[str, Any]:
    name = read_name(item.path)
    below = PurePosixPath(item.path.removeprefix(item.prefix)).parent
    folder_name = ARCHIVE.sub("", below.name or _root_folder(item, source))
    game_id, named_game_id = resolve_game_id(found.game_id, name, folder_name)
    writer = recognise(found.traits, name) if found.steps else None
    played = found.played_game_id or ""
    return {
        "file": number,
        "source": item.source,
        "path": item.path,
        "stem": stem_of(item.path),
        "folder": str(item.source / below),
        "folder_name": folder_name,
        "recording_hash": found.sha256,
        "writer": writer.name if writer else None,
        "game_id": game_id,
        "named_game_id": named_game_id,
        "played_game_id": played if "-" in played else game_id,
        "agent": source.agent or name.agent or item.source,
        "repeat": name.repeat,
        "line": found.first_line,
        "first_action": found.first_action,
        "other_line": found.other_line,
        "lines": found.lines,
        "steps": found.steps,
        "bytes": found.size,
        "level_count": found.level_count,
        "most_levels": found.most_levels,
        "is_card": item.kind == "scorecard" or (bool(found.cards) and not found.steps and found.is_whole),
        "is_human": source.human,
        "is_whole": found.is_whole,
        "has_frames": found.has_frames,
        "has_outcomes": found.traits.has_outcomes,
        "has_lost_actions": found.traits.has_lost_actions,
        "has_reset_flags": found.has_reset_flags,
        # Played without a server, so `full_reset` is the engine's own word even where it is never true.
        "is_from_local_engine": bool(writer and writer.name == "toolkit" and not found.traits.has_action_game_ids),
        "must_open_with_reset": bool(writer and writer.must_open_with_reset),
    }


def _root_folder(item: Input, source: Source) -> str:
    """The name of the folder that holds a file at the top of its source."""
    root = PurePosixPath(source.path)
    name = root.parent.name if root.name == item.path else root.name
    return item.source if source.is_url or name in {"", ".."} else name
