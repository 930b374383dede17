"""Writing the tables out: as Parquet files, or into a connection of the caller's."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from arcledger.project.folders import Project
from arcledger.runtime.terminal import progress
from arcledger.tables import steps
from arcledger.tables.database import Connection, Row, literal, open_database, rows_in, side_jobs
from arcledger.tables.database_file import describe
from arcledger.tables.extension import Extension
from arcledger.tables.graph import MACROS
from arcledger.tables.ledger import Ledger
from arcledger.tables.soundness import check_references, check_rows
from arcledger.validate.shapes import handed_columns
from arcledger.validate.validated import Validated

type _OnWritten = Callable[[str], None]


def _ignore(_table: str) -> None:
    return None


def write_project_tables(
    ledger: Ledger, project: Project, folder: Path, earlier: Path | None = None, on_written: _OnWritten = _ignore
) -> tuple[set[str], list[Row]]:
    """All the tables, with the team's own. Returns the names of their files, and what the team's checks found."""
    extension = Extension(project, ledger.published)
    names = write_tables(ledger, folder, None, earlier, lambda t: None if t in extension.amended else on_written(t))
    files = defaultdict(list)
    for name in sorted(names):
        home = earlier if earlier and not (folder / name).exists() else folder
        files[name.partition(".")[0]].append(home / name)
    return names | {f"{name}.parquet" for name in extension.tables}, extension.write(folder, files, folder.parent)


def write_tables(
    ledger: Ledger,
    folder: Path,
    tables: Collection[str] | None = None,
    earlier: Path | None = None,
    on_written: _OnWritten = _ignore,
) -> set[str]:
    """Returns the names of the files that the tables consist of. Some parts of `steps` may be those in `earlier`."""
    tables = ledger.published if tables is None else tables
    names = [name for name in tables if name != "steps"]  # Steps were checked as lines, in batches.
    files = {f"{table}.parquet" for table in names}
    folder.mkdir(parents=True, exist_ok=True)

    def write(connection: Connection, table: str, query: str, new_rows: str | None) -> None:
        target = folder / f"{table}.parquet"
        connection.execute(f"COPY ({query}) TO {literal(target)} (COMPRESSION zstd, COMPRESSION_LEVEL 1)")
        on_written(table)
        # What an earlier build wrote was checked then.
        if new_rows or not (earlier and _is_same(target, earlier / target.name)):
            check_rows(connection, table, ledger.published[table], new_rows or f"FROM memory.main.{table}")

    def write_steps(connection: Connection, parts: list[steps.Part]) -> None:
        written = steps.write_steps(connection, ledger.published["steps"], parts, folder, earlier)
        files.update(f"{steps.FOLDER}/{name}" for name in written)
        on_written("steps")

    # Each table is written and checked while the next is built.
    with progress("Building tables", len(names)) as advance, side_jobs(ledger.connection) as start:
        writes = [start(write_steps, steps.plan_parts(ledger))] if "steps" in tables else []
        for table in names:
            writes.append(start(write, table, ledger.query(table), ledger.new_rows(table)))
            advance()
        unchecked = {table: ledger.new_rows(table) or f"FROM {table}" for table in names}
        check_references(ledger.connection, ledger.published, unchecked)
        for each in writes:
            each.result()
    return files


def _is_same(file: Path, other: Path) -> bool:
    return other.exists() and file.read_bytes() == other.read_bytes()


def in_memory(
    ledger: Ledger, scratch: Path, tables: Collection[str] | None = None, *, lasting: bool = False
) -> Connection:
    """A connection with the published tables. It reads the steps from `scratch`, unless it is to outlast that."""
    folder, names = scratch / "tables", list(tables or ledger.published)
    write_tables(ledger, folder, names)
    connection = open_database(scratch.with_name(f"{scratch.name}-spill"))
    connection.execute(f"{MACROS}; RESET memory_limit" if lasting else MACROS)
    for table in names:
        kind = "VIEW" if table == "steps" and not lasting else "TABLE"
        connection.execute(f"CREATE {kind} {table} AS FROM {rows_in(folder / f'{table}.parquet')}")
        describe(connection, kind, table, ledger.published[table])
    return connection


@contextmanager
def validated_ledger(project: Project, games: str | None = None) -> Iterator[tuple[Ledger, Path]]:
    """A ledger of what the project last validated, or of some of its games, and its scratch folder."""
    validated = Validated.open(project.data("validated"), handed_columns())
    with (
        tempfile.TemporaryDirectory(prefix="arcledger-") as scratch,
        Ledger(
            validated.only(games, project.params.splits) if games else validated, project.params, Path(scratch)
        ) as ledger,
    ):
        yield ledger, Path(scratch)
