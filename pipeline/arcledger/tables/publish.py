"""Writing the tables out: as Parquet files, as a database file, or into a connection of the caller's."""

import filecmp
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from arcledger.project.folders import Project
from arcledger.runtime.terminal import progress
from arcledger.tables import steps
from arcledger.tables.database import Connection, Row, literal, open_database, rows_in, side_jobs
from arcledger.tables.extension import Extension
from arcledger.tables.graph import MACROS
from arcledger.tables.ledger import Ledger, row_meaning
from arcledger.validate.schemas import conforming
from arcledger.validate.validated import Validated
from arcledger_schemas.tables import TABLES

# The oldest DuckDB that can open the database file.
_STORAGE_VERSION = "v1.2.0"
_ROW_GROUP_ROWS = 61_440  # Half the default, so that the cores share a table of levels more evenly.
# A view cannot hold an absolute path, since projects are cloned. But DuckDB names its temporary folder after the file
# that it opened, which tells where that lies. Failing that, the path is looked up in `file_search_path`.
_STEPS_BESIDE_THE_DATABASE = rf"""read_parquet(
    regexp_replace(
        regexp_extract(current_setting('temp_directory'), '(.*)arc\.duckdb\.tmp$', 1), '[*?\[]', '[\0]', 'g'
    ) || 'tables/{steps.FOLDER}/*.parquet',
    hive_partitioning = false
)"""


def write_project_tables(
    ledger: Ledger, project: Project, folder: Path, earlier: Path | None = None
) -> tuple[set[str], list[Row]]:
    """All the tables, with the team's own. Returns the names of their files, and what the team's checks found."""
    names, extension = write_tables(ledger, folder, earlier=earlier), Extension(project)
    files = defaultdict(list)
    for name in sorted(names):
        home = earlier if earlier and not (folder / name).exists() else folder
        files[name.partition(".")[0]].append(home / name)
    return names | {f"{name}.parquet" for name in extension.tables}, extension.write(folder, files, folder.parent)


def write_tables(ledger: Ledger, folder: Path, tables: Iterable[str] = TABLES, earlier: Path | None = None) -> set[str]:
    """Returns the names of the files that the tables consist of. Some parts of `steps` may be those in `earlier`."""
    names = [name for name in tables if name != "steps"]  # Steps were checked as lines, in batches.
    files = {f"{table}.parquet" for table in names}
    folder.mkdir(parents=True, exist_ok=True)
    # Each table is written and checked while the next is built.
    with progress("Building tables", len(names)) as advance, side_jobs(ledger.connection) as start:
        writes = []
        for table in names:
            writes.append(start(_write_table, table, ledger.query(table), folder, earlier))
            advance()
        if "steps" in tables:
            parts = steps.write_steps(ledger, folder / steps.FOLDER, earlier and earlier / steps.FOLDER)
            files |= {f"{steps.FOLDER}/{name}" for name in parts}
        check_references(ledger.connection, names)
        for write in writes:
            write.result()
    return files


def _write_table(connection: Connection, table: str, query: str, folder: Path, earlier: Path | None) -> None:
    target = folder / f"{table}.parquet"
    connection.execute(f"COPY ({query}) TO {literal(target)} (COMPRESSION zstd)")
    # An earlier file was checked when it was written.
    if not (earlier and (earlier / target.name).exists() and filecmp.cmp(target, earlier / target.name, shallow=False)):
        conforming(TABLES[table], pl.read_parquet(target, glob=False))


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


def write_database(folder: Path, target: Path, scratch: Path) -> None:
    """`folder` is named `tables`, and has the Parquet files."""
    with open_database(scratch / "database-spill") as connection:
        options = f"STORAGE_VERSION '{_STORAGE_VERSION}', ROW_GROUP_SIZE {_ROW_GROUP_ROWS}"
        connection.execute(f"ATTACH {literal(target)} AS published ({options}); USE published")
        # Trying FSST on every column of hashes takes a quarter of the time.
        connection.execute(
            f"SET disabled_compression_methods = 'fsst'; SET file_search_path = {literal(folder.parent)}"
        )
        connection.execute(f"BEGIN; {MACROS}")
        for table in TABLES:
            rows = _STEPS_BESIDE_THE_DATABASE if table == "steps" else rows_in(folder / f"{table}.parquet")
            _create(connection, table, rows, is_view=table == "steps")
        for file in (file for file in sorted(folder.glob("*.parquet")) if file.stem not in TABLES):
            connection.execute(f'CREATE TABLE "{file.stem}" AS FROM {rows_in(file)}')
        connection.execute("COMMIT; USE memory; DETACH published")


def in_memory(ledger: Ledger, scratch: Path, tables: Iterable[str] = TABLES, *, lasting: bool = False) -> Connection:
    """A connection with the published tables. It reads the steps from `scratch`, unless it is to outlast that."""
    folder, names = scratch / "tables", list(tables)
    write_tables(ledger, folder, names)
    connection = open_database(scratch.with_name(f"{scratch.name}-spill"))
    connection.execute(f"{MACROS}; RESET memory_limit" if lasting else MACROS)
    for table in names:
        _create(connection, table, rows_in(folder / f"{table}.parquet"), is_view=table == "steps" and not lasting)
    return connection


@contextmanager
def validated_ledger(project: Project, games: str | None = None) -> Iterator[tuple[Ledger, Path]]:
    """A ledger of what the project last validated, or of some of its games, and its scratch folder."""
    validated = Validated.open(project.data("validated"))
    with (
        tempfile.TemporaryDirectory(prefix="arcledger-") as scratch,
        Ledger(
            validated.only(games, project.params.splits) if games else validated, project.params, Path(scratch)
        ) as ledger,
    ):
        yield ledger, Path(scratch)


def _create(connection: Connection, table: str, rows: str, *, is_view: bool) -> None:
    kind, columns = "VIEW" if is_view else "TABLE", TABLES[table].to_schema().columns
    comments = {f"{kind} {table}": row_meaning(table)}
    comments |= {f'COLUMN {table}."{name}"': column.description for name, column in columns.items()}
    statements = (f"COMMENT ON {place} IS {literal(comment)}" for place, comment in comments.items())
    connection.execute(";".join([f"CREATE {kind} {table} AS FROM {rows}", *statements]))
