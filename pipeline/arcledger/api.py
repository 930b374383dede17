"""The Python interface."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import duckdb
import msgspec

from arcledger.errors import LedgerError, UsageError
from arcledger.params import Baselines, Params, Resets, Rules
from arcledger.project import Project
from arcledger.tables.database import CONFIG, Connection, literal

type Paths = str | PathLike[str] | Iterable[str | PathLike[str]]

# The identity of each database file when this process first opened it.
_opened: dict[Path, tuple[int, int]] = {}


def load(
    paths: Paths,
    *,
    environments: Paths | None = None,
    rules: Rules = "2026-04",
    baselines: Baselines = "latest",
    resets: Resets = "auto",
    humans: Paths = (),
    workers: int | None = None,
) -> Connection:
    """Reads files, folders or archives, and returns an in-memory DuckDB connection with every table.

    A problem in the data is a row in `findings`. A wrong argument, or nothing to read, raises `UsageError`.
    """
    from arcledger.paths import Request, read_paths

    chosen = {
        "score": {"rules": rules, "baselines": baselines},
        "validate": {"resets": resets},
        "compute": {"workers": workers or "auto"},
    }
    try:
        params = msgspec.convert(chosen, Params)
    except msgspec.ValidationError as error:
        raise UsageError(str(error)) from None
    games = None if environments is None else _as_paths(environments)
    request = Request(_as_paths(paths), games, _as_paths(humans), params.score, params.validate.resets, params.compute)
    with read_paths(request) as session:
        return session.tables()


def connect(project: str | PathLike[str] = ".") -> Connection:
    """Returns a read-only DuckDB connection to the tables that `dvc repro` last built in the project."""
    file = Project.find(Path(project)).data("arc.duckdb")
    if not file.exists():
        raise LedgerError(f"{file} is not there yet. Run `dvc repro`, or `dvc pull` to fetch a teammate's tables.")
    identity = file.stat().st_ino, file.stat().st_mtime_ns
    if _opened.setdefault(file, identity) == identity:
        return duckdb.connect(file, read_only=True)
    # While an earlier connection lives, DuckDB would answer this path from the file that has been replaced.
    connection = duckdb.connect(config=CONFIG)
    connection.execute(f"ATTACH {literal(file)} AS arc (READ_ONLY); USE arc")
    return connection


def _as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
