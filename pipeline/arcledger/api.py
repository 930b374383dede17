"""The Python interface."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import msgspec

from arcledger.project.folders import Project
from arcledger.project.params import Baselines, Params, Resets, Rules
from arcledger.runtime.errors import UsageError
from arcledger.sources.paths import Request, origin_of_paths
from arcledger.tables.built import open_built
from arcledger.tables.database import Connection
from arcledger.tables.ledger import ledger_of
from arcledger.tables.publish import in_memory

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
) -> Connection:
    """Reads files, folders or archives, and returns an in-memory DuckDB connection with every table.

    A problem in the data is a row in `findings`. A wrong argument, or nothing to read, raises `UsageError`.
    """
    chosen = {
        "score": {"rules": rules, "baselines": baselines, "budget": budget},
        "validate": {"resets": resets},
        "compute": {"workers": workers or "auto"},
    }
    try:
        params = msgspec.convert(chosen, Params)
    except msgspec.ValidationError as error:
        raise UsageError(str(error)) from None
    games = None if environments is None else _as_paths(environments)
    request = Request(_as_paths(paths), games, _as_paths(humans), params, agent)
    with origin_of_paths(request) as origin, ledger_of(origin) as ledger:
        return in_memory(ledger, origin.scratch)


def connect(project: str | PathLike[str] = ".") -> Connection:
    """Returns a read-only DuckDB connection to the tables that `dvc repro` last built in the project."""
    return open_built(Project.find(Path(project)))


def _as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
