"""Writing the tables out: as Parquet files, as a database file, or into a connection of the caller's."""

from collections.abc import Collection, Iterable
from pathlib import Path

import polars as pl

from arcledger.runtime.atomic import replacing
from arcledger.runtime.terminal import progress
from arcledger.tables.database import Connection, literal, open_database, parquet
from arcledger.tables.graph import MACROS
from arcledger.tables.ledger import Ledger, row_meaning
from arcledger.validate.schemas import conforming
from arcledger_schemas.tables import TABLES

# The oldest DuckDB that can open the database file.
_STORAGE_VERSION = "v1.2.0"


def write_parquet(connection: Connection, query: str, target: Path, scratch: Path) -> None:
    """The same rows in the same order give the same bytes."""
    with replacing(target, scratch) as draft:
        connection.execute(f"COPY ({query}) TO {literal(draft)} (FORMAT parquet, COMPRESSION zstd)")


def write_tables(ledger: Ledger, folder: Path, scratch: Path, tables: Iterable[str] = TABLES) -> None:
    names = list(tables)
    with progress("Building tables", len(names)) as advance:
        for table in names:
            target = folder / f"{table}.parquet"
            write_parquet(ledger.connection, ledger.query(table), target, scratch)
            # Steps were checked as lines, in batches.
            if table != "steps":
                conforming(TABLES[table], pl.read_parquet(target, glob=False))
            advance()
    check_references(ledger.connection, [name for name in names if name != "steps"])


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


def load_tables(connection: Connection, folder: Path) -> None:
    """Copies the folder's tables into the connection's current database, with their comments and the macros."""
    connection.execute(MACROS)
    for table, model in TABLES.items():
        if (file := folder / f"{table}.parquet").exists():
            statements = [
                f"CREATE TABLE {table} AS FROM {parquet([file])}",
                f"COMMENT ON TABLE {table} IS {literal(row_meaning(table))}",
                *(
                    f'COMMENT ON COLUMN {table}."{name}" IS {literal(column.description)}'
                    for name, column in model.to_schema().columns.items()
                ),
            ]
            connection.execute(";".join(statements))


def write_database(connection: Connection, folder: Path, target: Path, scratch: Path) -> None:
    """Builds beside the old file and renames, so that a reader who has it open is no obstacle."""
    with replacing(target, scratch) as draft:
        connection.execute(f"ATTACH {literal(draft)} AS published (STORAGE_VERSION '{_STORAGE_VERSION}')")
        connection.execute("USE published; BEGIN")
        load_tables(connection, folder)
        connection.execute("COMMIT; USE memory; DETACH published")
        target.with_name(f"{target.name}.wal").unlink(missing_ok=True)


def in_memory(ledger: Ledger, scratch: Path, tables: Iterable[str] = TABLES) -> Connection:
    """A connection with the published tables, which outlives the ledger and `scratch`."""
    folder = scratch / "tables"
    write_tables(ledger, folder, scratch, tables)
    connection = open_database(scratch.with_name(f"{scratch.name}-spill"))
    load_tables(connection, folder)
    return connection
