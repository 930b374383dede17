"""Writing the tables out: as Parquet files, as `arc.duckdb`, or into a connection of the caller's."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from arcledger.project.folders import Project
from arcledger.project.params import Params
from arcledger.project.recipe import Recipe
from arcledger.runtime.database import Connection, Row, literal, open_database, rows_in
from arcledger.runtime.terminal import progress
from arcledger.tables.extension import Extension
from arcledger.tables.graph import MACROS
from arcledger.tables.ledger import Ledger
from arcledger.tables.models import check_references, describe
from arcledger.tables.steps import write_steps
from arcledger.validate.validated import Validated
from arcledger_schemas.tables import TABLES

_DATABASE_OPTIONS = (
    "STORAGE_VERSION 'v1.2.0'",  # The oldest DuckDB that can open the file.
    "RECOVERY_MODE no_wal_writes",  # A draft is dropped unless it is finished, so it needs no log.
    "ROW_GROUP_SIZE 16384",  # A row group is held in memory until it is full.
)


def write_project_tables(ledger: Ledger, project: Project, folder: Path, earlier: Path | None = None) -> list[Row]:
    """All the tables, with the team's own. Returns what the team's checks found."""
    extension = Extension(project)
    write_tables(ledger, folder, TABLES, earlier)
    return extension.write(folder, folder.parent)


def write_tables(ledger: Ledger, folder: Path, tables: Collection[str] = TABLES, earlier: Path | None = None) -> None:
    """Builds, checks and writes each in turn. Parts of `steps` may be copied from the tables in `earlier`."""
    folder.mkdir(parents=True, exist_ok=True)
    with progress("Building tables", len(tables)) as advance:
        for table in tables:
            if table == "steps":
                write_steps(ledger, folder, earlier)
            else:
                ledger.table(table).write_parquet(folder / f"{table}.parquet", compression_level=1)
            advance()
    # A step is of a counted play by its SQL, and looking at every step again would cost as much as writing them.
    check_references(ledger.connection, [table for table in tables if table != "steps"])


def write_database(folder: Path, target: Path, recipe: Recipe, scratch: Path) -> None:
    """A file with a copy of each table in `folder`, their descriptions, and the macros."""
    with open_database(scratch / "database-spill") as connection:
        connection.execute(f"ATTACH {literal(target)} AS published ({', '.join(_DATABASE_OPTIONS)}); USE published")
        connection.execute("SET zstd_min_string_length = 256")  # Otherwise most thoughts are stored uncompressed.
        # Trying FSST on every column of hashes would take a quarter of the time.
        connection.execute(f"SET disabled_compression_methods = 'fsst'; BEGIN; {MACROS}")
        connection.execute(f"CREATE MACRO recipe() AS {literal(recipe.text)}")
        for file in sorted(folder.glob("*.parquet")):
            _take_in(connection, file)
        connection.execute("COMMIT; USE memory; DETACH published")


def in_memory(
    ledger: Ledger,
    scratch: Path,
    tables: Collection[str] = TABLES,
    *,
    lasting: bool = False,
    extended_by: Project | None = None,
) -> Connection:
    """A connection with the published tables. It reads the steps from `scratch`, unless it is to outlast that."""
    folder = scratch / "tables"
    if extended_by:
        write_project_tables(ledger, extended_by, folder)
        tables = sorted(file.stem for file in folder.iterdir())
    else:
        write_tables(ledger, folder, tables)
    connection = open_database(scratch.with_name(f"{scratch.name}-spill"))
    connection.execute(f"{MACROS}; RESET memory_limit" if lasting else MACROS)
    for table in tables:
        _take_in(connection, folder / f"{table}.parquet", "VIEW" if table == "steps" and not lasting else "TABLE")
    return connection


def _take_in(connection: Connection, file: Path, kind: str = "TABLE") -> None:
    connection.execute(f'CREATE {kind} "{file.stem}" AS FROM {rows_in(file)}')
    if file.stem in TABLES:
        describe(connection, file.stem, kind)


@contextmanager
def validated_ledger(project: Project, params: Params, games: str | None = None) -> Iterator[tuple[Ledger, Path]]:
    """A ledger of what the project last validated, or of some of its games, and its scratch folder."""
    validated = Validated.open(project.data("validated"))
    if games:
        validated = validated.only(games, params.splits)
    with (
        tempfile.TemporaryDirectory(prefix="arcledger-") as scratch,
        Ledger(validated, params, Path(scratch)) as ledger,
    ):
        yield ledger, Path(scratch)
