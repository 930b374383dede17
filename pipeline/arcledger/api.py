"""The Python interface."""

import dataclasses
import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from arcledger.analysis import boards
from arcledger.preparing import prepared
from arcledger.project.folders import Project
from arcledger.project.params import Baselines, Params, Resets, Rules, check_label
from arcledger.runtime.database import Connection
from arcledger.runtime.errors import UsageError
from arcledger.sources.paths import Request, origin_of_paths
from arcledger.sources.stored import origin_of_project
from arcledger.tables.built import open_built
from arcledger.tables.ledger import ledger_of
from arcledger.tables.publish import in_memory
from arcledger.validate.lone_checks import check_line, check_metadata

__all__ = ["check_line", "check_metadata", "connect", "frames", "load"]

type Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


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
) -> Connection:
    """Reads files, folders or archives, and returns an in-memory DuckDB connection with every table.

    A problem in the data is a row in `findings`. A wrong argument, or nothing to read, raises `UsageError`.
    """
    chosen = {
        "score": {"rules": rules, "baselines": baselines, "budget": budget},
        "validate": {"resets": resets, "replay": replay},
        "compute": {"workers": workers or "auto"},
    }
    try:
        params = msgspec.convert(chosen, Params)
    except msgspec.ValidationError as error:
        raise UsageError(str(error)) from None
    check_label(agent, "`agent`")
    games = None if environments is None else _as_paths(environments)
    request = Request(_as_paths(paths), games, _as_paths(humans), params, agent)
    patterns = [exclude] if isinstance(exclude, str) else list(exclude)
    request = dataclasses.replace(request, exclude=patterns, mapping=Path(mapping) if mapping else None, match=match)
    with origin_of_paths(request) as origin, ledger_of(prepared(origin)) as ledger:
        return in_memory(ledger, origin.scratch, lasting=True)


def connect(project: str | PathLike[str] = ".") -> Connection:
    """Returns a read-only DuckDB connection to the tables that `dvc repro` last built in the project."""
    return open_built(Project.find(Path(project)))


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


def _as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
