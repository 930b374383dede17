"""The tables that `dvc repro` built, and the originals behind them."""

from pathlib import Path

import duckdb

from arcledger.project.folders import Project
from arcledger.read.inputs import Input
from arcledger.runtime.errors import LedgerError
from arcledger.sources.origin import Origin
from arcledger.tables.database import CONFIG, Connection, literal

# The identity of each database file when this process first opened it.
_opened: dict[Path, tuple[int, int]] = {}


def open_built(project: Project) -> Connection:
    file = project.data("arc.duckdb")
    if not file.exists():
        raise LedgerError(f"{file} is not there yet. Run `dvc repro`, or `dvc pull` to fetch a teammate's tables.")
    identity = file.stat().st_ino, file.stat().st_mtime_ns
    if _opened.setdefault(file, identity) == identity:
        return duckdb.connect(file, read_only=True)
    # While an earlier connection lives, DuckDB would answer this path from the file that has been replaced.
    connection = duckdb.connect(config=CONFIG)
    connection.execute(f"ATTACH {literal(file)} AS arc (READ_ONLY); USE arc")
    return connection


def originals_of(tables: Connection, origin: Origin) -> dict[str, Input]:
    """What to open for each `recording_hash`."""
    inputs = {(item.source, item.path): item for item in origin.inputs}
    query = """SELECT recording_hash, source, path FROM recordings
        WHERE recording_hash IS NOT NULL ORDER BY copy_of IS NULL, source, path"""
    originals = {}
    for sha256, source, path in tables.execute(query).fetchall():
        item = inputs.get((source, path))
        if item is None or item.sha256 not in {None, sha256}:
            raise LedgerError("the tables do not match data/raw and params.yaml. Run `dvc pull` or `dvc repro` first.")
        originals[sha256] = item
    return originals
