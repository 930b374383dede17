"""Writing the tables out: as Parquet files, or into a connection of the caller's."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from arcledger.project.folders import Project
from arcledger.runtime.terminal import progress
from arcledger.tables import steps
from arcledger.tables.database import Connection, Row, literal, open_database, rows_in, side_jobs
from arcledger.tables.database_file import describe
from arcledger.tables.extension import Extension
from arcledger.tables.graph import MACROS
from arcledger.tables.ledger import Ledger
from arcledger.validate.schemas import conforming
from arcledger.validate.validated import Validated
from arcledger_schemas.tables import TABLES

type _OnWritten = Callable[[str], None]


def _ignore(_table: str) -> None:
    return None


def write_project_tables(
    ledger: Ledger, project: Project, folder: Path, earlier: Path | None = None, on_written: _OnWritten = _ignore
) -> tuple[set[str], list[Row]]:
    """All the tables, with the team's own. Returns the names of their files, and what the team's checks found."""
    extension = Extension(project)
    names = write_tables(ledger, folder, TABLES, earlier, lambda t: None if t in extension.amended else on_written(t))
    files = defaultdict(list)
    for name in sorted(names):
        home = earlier if earlier and not (folder / name).exists() else folder
        files[name.partition(".")[0]].append(home / name)
    return names | {f"{name}.parquet" for name in extension.tables}, extension.write(folder, files, folder.parent)


def write_tables(
    ledger: Ledger,
    folder: Path,
    tables: Iterable[str] = TABLES,
    earlier: Path | None = None,
    on_written: _OnWritten = _ignore,
) -> set[str]:
    """Returns the names of the files that the tables consist of. Some parts of `steps` may be those in `earlier`."""
    names = [name for name in tables if name != "steps"]  # Steps were checked as lines, in batches.
    files = {f"{table}.parquet" for table in names}
    folder.mkdir(parents=True, exist_ok=True)

    def write(connection: Connection, table: str, query: str, new_rows: str | None) -> None:
        target = folder / f"{table}.parquet"
        connection.execute(f"COPY ({query}) TO {literal(target)} (COMPRESSION zstd, COMPRESSION_LEVEL 1)")
        on_written(table)
        # What an earlier build wrote was checked then.
        if new_rows:
            conforming(TABLES[table], pl.DataFrame(connection.sql(new_rows)))
        elif not (earlier and _is_same(target, earlier / target.name)):
            conforming(TABLES[table], pl.read_parquet(target, glob=False))

    # Each table is written and checked while the next is built.
    with (
        pl.Config(engine_affinity="in-memory"),  # Streaming only adds overhead to pandera's many small queries.
        progress("Building tables", len(names)) as advance,
        side_jobs(ledger.connection) as start,
    ):
        parts, writes = None, []
        if "steps" in tables:
            parts = start(steps.write_steps, steps.plan_parts(ledger), folder, earlier)
        for table in names:
            writes.append(start(write, table, ledger.query(table), ledger.new_rows(table)))
            advance()
        check_references(ledger.connection, names, ledger.new_rows)
        for each in writes:
            each.result()
        files |= {f"{steps.FOLDER}/{name}" for name in (parts.result() if parts else ())}
    return files


def _is_same(file: Path, other: Path) -> bool:
    return other.exists() and file.read_bytes() == other.read_bytes()


def check_references(
    connection: Connection, tables: Collection[str], new_rows: Callable[[str], str | None] = _ignore
) -> None:
    """A row that refers to nothing is the program's own fault, and is never published."""
    orphans = [
        f"""SELECT '{table} ({", ".join(columns)}) has a row that is not in {parent}'
        FROM ({new_rows(table) or f"FROM {table}"}) ANTI JOIN {parent} USING ({", ".join(columns)})
        WHERE {" AND ".join(f"{column} IS NOT NULL" for column in columns)}"""
        for table in tables
        for columns, parent in TABLES[table].references().items()
        if parent in tables
    ]
    if orphans and (found := connection.execute(f"{' UNION ALL '.join(orphans)} LIMIT 1").fetchall()):
        raise AssertionError(found[0][0])


def in_memory(ledger: Ledger, scratch: Path, tables: Iterable[str] = TABLES, *, lasting: bool = False) -> Connection:
    """A connection with the published tables. It reads the steps from `scratch`, unless it is to outlast that."""
    folder, names = scratch / "tables", list(tables)
    write_tables(ledger, folder, names)
    connection = open_database(scratch.with_name(f"{scratch.name}-spill"))
    connection.execute(f"{MACROS}; RESET memory_limit" if lasting else MACROS)
    for table in names:
        kind = "VIEW" if table == "steps" and not lasting else "TABLE"
        connection.execute(f"CREATE {kind} {table} AS FROM {rows_in(folder / f'{table}.parquet')}")
        describe(connection, kind, table)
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
