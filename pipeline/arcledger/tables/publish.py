"""Writing the tables out: as Parquet files, as a database file, or into a connection of the caller's."""

import shutil
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from arcledger.runtime.atomic import replacing
from arcledger.runtime.terminal import progress
from arcledger.tables.database import BUILD_MEMORY, Connection, literal, open_database, parquet
from arcledger.tables.graph import MACROS
from arcledger.tables.ledger import Ledger, row_meaning
from arcledger.tables.parquet import row_group_for, write_table
from arcledger.validate.schemas import conforming
from arcledger_schemas.tables import TABLES

# The oldest DuckDB that can open the database file.
_STORAGE_VERSION = "v1.2.0"


def write_tables(
    ledger: Ledger, folder: Path, scratch: Path, tables: Iterable[str] = TABLES, published: Path | None = None
) -> None:
    """A table that the folder `published` has with the same bytes was checked when it was put there."""
    names = list(tables)
    checked = [name for name in names if name != "steps"]  # Steps were checked as lines, in batches.
    # Each table is checked while DuckDB builds the next.
    with progress("Building tables", len(names)) as advance, ThreadPoolExecutor(1) as pool:
        checks = []
        for table in names:
            target = folder / f"{table}.parquet"
            write_table(ledger, table, target, scratch)
            if table in checked and not (published and _is_same(target, published / target.name)):
                checks.append(pool.submit(_check, table, target))
            advance()
        for check in checks:
            check.result()
    check_references(ledger.connection, checked)


def _check(table: str, file: Path) -> None:
    conforming(TABLES[table], pl.read_parquet(file, glob=False))


def _is_same(file: Path, other: Path) -> bool:
    return other.exists() and file.read_bytes() == other.read_bytes()


def check_references(connection: Connection, tables: Collection[str]) -> None:
    """A row that refers to nothing is the program's own fault, and is never published."""
    orphans = [
        f"""SELECT '{table} ({", ".join(columns)}) has a row that is not in {parent}'
        FROM {table} ANTI JOIN {parent} USING ({", ".join(columns)})
        WHERE {" AND ".join(f"{column} IS NOT NULL" for column in columns)}"""
        for table in tables
        for columns, parent in TABLES[table].references().items()
        if parent in tables
    ]
    if orphans and (found := connection.execute(f"{' UNION ALL '.join(orphans)} LIMIT 1").fetchall()):
        raise AssertionError(found[0][0])


def load_tables(connection: Connection, folder: Path, database: str = "memory") -> None:
    """Copies the folder's tables into the database, in place of any that it has."""
    connection.execute("BEGIN")
    for table in TABLES:
        if (file := folder / f"{table}.parquet").exists():
            connection.execute(f"CREATE OR REPLACE TABLE {database}.{table} AS FROM {parquet([file])}")
            connection.execute(describe_table(table, database))
    connection.execute("COMMIT")


def describe_table(table: str, database: str) -> str:
    """SQL that gives the table and its columns their comments."""
    comments = {f"TABLE {database}.{table}": row_meaning(table)} | {
        f'COLUMN {database}.{table}."{name}"': column.description
        for name, column in TABLES[table].to_schema().columns.items()
    }
    return ";".join(f"COMMENT ON {place} IS {literal(comment)}" for place, comment in comments.items())


@contextmanager
def publishing(ledger: Ledger, target: Path, scratch: Path, *, from_copy: bool) -> Iterator[None]:
    """Attaches a new database as `published`, or a copy of the old one.

    It is built beside the old file and renamed, so that a reader who has that open is no obstacle.
    """
    connection = ledger.connection
    with replacing(target, scratch) as draft:
        if from_copy:
            shutil.copyfile(target, draft)
        rows = row_group_for(ledger.validated.tables["stretches"])
        options = f"STORAGE_VERSION '{_STORAGE_VERSION}', ROW_GROUP_SIZE {rows}"
        connection.execute(f"ATTACH {literal(draft)} AS published ({options})")
        if not from_copy:
            connection.execute(f"USE published; {MACROS}; USE memory")
        yield
        connection.execute("DETACH published")
        target.with_name(f"{target.name}.wal").unlink(missing_ok=True)


def in_memory(ledger: Ledger, scratch: Path, tables: Iterable[str] = TABLES) -> Connection:
    """A connection with the published tables, which outlives the ledger and `scratch`."""
    folder = scratch / "tables"
    write_tables(ledger, folder, scratch, tables)
    connection = open_database(scratch.with_name(f"{scratch.name}-spill"), memory_limit=BUILD_MEMORY)
    connection.execute(MACROS)
    load_tables(connection, folder)
    return connection
