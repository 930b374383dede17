"""The Python interface."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import duckdb
import msgspec
import numpy as np
from numpy.typing import NDArray

from arcledger.analysis import boards, ranking
from arcledger.analysis import compare as comparing
from arcledger.analysis.compare import Comparison
from arcledger.analysis.ranking import Ranking
from arcledger.analysis.results import Measure
from arcledger.analysis.revisions import Revisions
from arcledger.project.folders import Project
from arcledger.project.params import Baselines, Params, Resets, Rules, check_groups, check_label
from arcledger.runtime.database import Connection
from arcledger.runtime.errors import UsageError
from arcledger.runtime.problems import Problem
from arcledger.sources.paths import Request, origin_of_paths
from arcledger.sources.stored import origin_of_project
from arcledger.stats.intervals import Over
from arcledger.tables.behind import tell_if_behind
from arcledger.tables.built import is_of_this_version, open_built
from arcledger.tables.ledger import ledger_of
from arcledger.tables.preparing import prepared
from arcledger.tables.publish import in_memory
from arcledger.validate.lone_checks import check_line, check_metadata

__all__ = [
    "Comparison",
    "Problem",
    "Ranking",
    "check_line",
    "check_metadata",
    "compare",
    "connect",
    "frames",
    "load",
    "rank",
]

type Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
_Seed = Annotated[int, msgspec.Meta(ge=0)]


def load(
    paths: Paths,
    *,
    environments: Paths | None = None,
    rules: Rules = "2026-04",
    baselines: Baselines = "latest",
    resets: Resets = "auto",
    humans: Paths = (),
    workers: int | None = None,
    agent: str | None = None,
    budget: float | None = None,
    exclude: Iterable[str] = (),
    mapping: str | PathLike[str] | None = None,
    match: str | None = None,
    replay: bool = False,
    games: str | Iterable[str] | None = None,
    splits: Mapping[str, Iterable[str]] | None = None,
    groups: Mapping[str, Iterable[str]] | None = None,
) -> Connection:
    """Reads files, folders or archives, and returns an in-memory DuckDB connection with every table.

    A problem in the data is a row in `findings`. A wrong argument, or nothing to read, raises `UsageError`.
    """
    chosen = {
        "score": {"rules": rules, "baselines": baselines, "budget": budget},
        "validate": {"resets": resets, "replay": replay},
        "compute": {"workers": workers or "auto"},
        "splits": {name: _as_list(own) for name, own in (splits or {}).items()},
        "groups": {name: _as_list(own) for name, own in (groups or {}).items()},
    }
    try:
        params = msgspec.convert(chosen, Params)
    except msgspec.ValidationError as error:
        raise UsageError(str(error)) from None
    check_label(agent, "`agent`")
    check_groups(params.groups, "`groups`")
    folders = None if environments is None else _as_paths(environments)
    request = Request(_as_paths(paths), folders, _as_paths(humans), params, agent, exclude=_as_list(exclude))
    request = dataclasses.replace(request, mapping=Path(mapping) if mapping else None, match=match)
    only = ",".join(_as_list(games)) if games else None
    with origin_of_paths(request) as origin, ledger_of(prepared(origin), only) as ledger:
        return in_memory(ledger, origin.scratch, lasting=True)


def connect(project: str | PathLike[str] = ".") -> Connection:
    """Returns a read-only DuckDB connection to the tables that `dvc repro` last built in the project."""
    tables = open_built(found := Project.find(Path(project)))
    tell_if_behind(found, tables)
    return tables


def compare(
    tables: Connection,
    a: str,
    b: str,
    *,
    over: Over | None = None,
    measure: Measure = "score",
    detect: float | None = None,
    seed: int = 0,
    project: str | PathLike[str] = ".",
) -> Comparison:
    """Gives what `arcledger compare A B` does, for a connection from `load` or `connect`.

    A side such as `NAME@REV` is looked up in the history of `project`.
    """
    _check(
        tables,
        a=(a, str),
        b=(b, str),
        detect=(detect, float | None),
        over=(over, Over | None),
        measure=(measure, Measure),
        seed=(seed, _Seed),
    )
    with Revisions(Path(project)) as revisions:
        found = comparing.compare(revisions.side(tables, a), revisions.side(tables, b), seed, over, measure, detect)
    if not found.verdict:
        raise UsageError(found.notes[0])
    return found


def rank(
    tables: Connection,
    *,
    against: str | None = None,
    measure: Measure = "score",
    detect: float | None = None,
    experiments: bool = False,
    seed: int = 0,
    project: str | PathLike[str] = ".",
) -> Ranking:
    """Gives what `arcledger rank` does, for a connection from `load` or `connect`."""
    _check(
        tables,
        against=(against, str | None),
        detect=(detect, float | None),
        measure=(measure, Measure),
        seed=(seed, _Seed),
    )
    with Revisions(Path(project)) as revisions:
        agents, reference = revisions.rivals(tables, against, experiments=experiments)
        return ranking.rank(agents, reference, measure, detect, seed)


def _check(tables: Connection, **arguments: tuple[object, Any]) -> None:
    if not isinstance(tables, duckdb.DuckDBPyConnection) or not is_of_this_version(tables):
        raise UsageError("give a connection from `load` or `connect`. After an upgrade, run `dvc repro` first.")
    for name, (value, kind) in arguments.items():
        try:
            msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            raise UsageError(f"`{name}`: {error}.") from None


def frames(recording: str | PathLike[str], project: str | PathLike[str] = ".") -> NDArray[np.uint8]:
    """Returns an array of shape (steps, 64, 64), with the last grid of each of the recording's rows in `steps`.

    `recording` is a path, or a `recording_hash` of the project, or the start of one. A step that has no grid
    repeats the one before it.
    """
    if isinstance(recording, str) and re.fullmatch("[0-9a-f]{4,64}", recording) and not Path(recording).exists():
        found = Project.find(Path(project))
        with open_built(found) as tables:
            origin = prepared(origin_of_project(found))
            return boards.boards_of(tables, origin, boards.recording_by_hash(tables, recording))
    path = Path(recording)
    with (
        origin_of_paths(Request([path])) as origin,
        ledger_of(origin) as ledger,
        in_memory(ledger, origin.scratch, boards.TABLES) as tables,
    ):
        return boards.boards_of(tables, origin, boards.only_recording(tables, path))


def _as_list(texts: str | Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
