"""The tables that `dvc repro` built, and the originals behind them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import msgspec

from arcledger.formats.inputs import Input
from arcledger.project.folders import Project
from arcledger.project.recipe import Recipe
from arcledger.runtime.advising import is_of_a_project
from arcledger.runtime.database import CONFIG, DAMAGE, Connection, is_corrupt, literal
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.sources.origin import Origin
from arcledger_schemas.tables import TABLES

REBUILD = "Run `dvc repro --force` to build it again."

# The identity of each database file when this process first opened it.
_opened: dict[Path, tuple[int, int]] = {}


def open_built(project: Project) -> Connection:
    file = project.data("arc.duckdb")
    if not file.exists():
        raise LedgerError(f"{file} is not there yet. Run `dvc repro`, or `dvc pull` to fetch a teammate's tables.")
    is_of_a_project.set(True)
    identity = file.stat().st_ino, file.stat().st_mtime_ns
    try:
        if _opened.setdefault(file, identity) == identity:
            tables = duckdb.connect(file, read_only=True)
        else:  # While an earlier connection lives, DuckDB would answer this path from the file that has been replaced.
            tables = duckdb.connect(config=CONFIG).execute(f"ATTACH {literal(file)} AS arc (READ_ONLY); USE arc")
        ((size,),) = tables.execute("SELECT max(total_blocks * block_size) FROM pragma_database_size()").fetchall()
    except DAMAGE as error:
        fault = "is damaged" if is_corrupt(error) else f"cannot be opened ({error})"
        raise LedgerError(f"{file} {fault}. {REBUILD}") from error
    if file.stat().st_size < size:  # DuckDB would notice only once a query reads past the end.
        tables.close()
        raise LedgerError(f"{file} is damaged. {REBUILD}")
    return tables


@contextmanager
def reading_built(project: Project) -> Iterator[Connection]:
    """A damaged block shows only once a query reads it."""
    with open_built(project) as tables:
        try:
            yield tables
        except duckdb.Error as error:
            if is_corrupt(error):
                raise LedgerError(f"{project.data('arc.duckdb')} is damaged. {REBUILD}") from error
            raise


def is_of_this_version(tables: Connection) -> bool:
    """False for the tables of an earlier release, which lack columns that the commands read."""
    query = "SELECT table_name, column_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)"
    built = set(tables.execute(query).fetchall())
    return all((table, name) in built for table, model in TABLES.items() for name in model.to_schema().columns)


def require_this_version(tables: Connection) -> None:
    if not is_of_this_version(tables):
        raise UsageError("an earlier arcledger built the tables, so only `arcledger sql` reads them. Run `dvc repro`.")


def recipe_of(tables: Connection) -> Recipe | None:
    try:
        return msgspec.json.decode(tables.execute("SELECT recipe()").fetchall()[0][0], type=Recipe)
    except duckdb.CatalogException:
        return None


def files_of_mapped_plays(project: Project) -> dict[str, list[str]]:
    """By each play's path. There are none before this version's first build."""
    with suppress(LedgerError, *DAMAGE), open_built(project) as tables:
        query = (
            "SELECT path, made_from FROM (FROM recordings UNION ALL BY NAME FROM runs) WHERE mapping_hash IS NOT NULL"
        )
        return dict(tables.execute(query).fetchall())
    return {}


def originals_of(tables: Connection, origin: Origin, hashes: Iterable[str]) -> dict[str, Input]:
    """What to open for each `recording_hash`. For a session that is split over files, that is all of its parts."""
    query = """
        WITH wanted AS (SELECT unnest(?::TEXT[]) AS recording_hash)
        SELECT recording_hash, source, path, continued_in
        FROM recordings
        WHERE recording_hash IN (
            FROM wanted UNION SELECT unnest(continued_in) FROM recordings SEMI JOIN wanted USING (recording_hash)
        )
        ORDER BY part_of IS NULL, copy_of IS NULL, source, path
    """
    inputs = {(item.source, item.path): item for item in origin.inputs}
    rows = tables.execute(query, [list(hashes)]).fetchall()
    by_hash = {item.sha256: item for item in origin.inputs}
    by_hash |= {sha256: inputs[place] for sha256, *key, parts in rows if not parts and (place := tuple(key)) in inputs}
    originals = {}
    for sha256, source, path, later_parts in rows:
        item = inputs.get((source, path))
        if item is None or not (later_parts or item.sha256 in {None, sha256}) or not by_hash.keys() >= {*later_parts}:
            raise LedgerError("the tables do not match data/raw and params.yaml. Run `dvc pull` or `dvc repro` first.")
        originals[sha256] = msgspec.structs.replace(item, continued_in=tuple(by_hash[each] for each in later_parts))
    return originals
