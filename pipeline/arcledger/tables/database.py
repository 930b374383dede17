"""Opening DuckDB the way every part of the product needs it."""

import re
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

type Connection = duckdb.DuckDBPyConnection
type Row = dict[str, Any]

# Past its limit DuckDB spills to disk. A caller says how much more its queries hold that cannot be spilt.
_LEAST_BYTES = 400_000_000
_MOST_THREADS = 4
_SIDE_JOBS = 2
DRAFT = "RECOVERY_MODE no_wal_writes"  # A file that is dropped unless it is finished needs no log.
# A full row group is written at once, and then left alone. The others wait for the end, which uses one core.
SMALL_GROUPS = "ROW_GROUP_SIZE 16384"
# Trying FSST on every column of hashes would take a quarter of the time of writing a database.
QUICK_COMPRESSION = "SET disabled_compression_methods = 'fsst'"
CONFIG: dict[str, Any] = {"autoinstall_known_extensions": False, "python_enable_replacements": False}


def open_database(spill: Path, held_bytes: int = 0) -> Connection:
    connection = duckdb.connect(config={**CONFIG, "temp_directory": str(spill)})
    connection.execute("SET enable_progress_bar = false")
    limit_memory(connection, held_bytes)
    return connection


def limit_memory(connection: Connection, held_bytes: int = 0) -> None:
    limit = max(_LEAST_BYTES, held_bytes)
    connection.execute(
        f"SET memory_limit = '{limit}B'; SET threads = least({_MOST_THREADS}, current_setting('threads'))"
    )


def literal(text: str | Path) -> str:
    """A SQL string, for the statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def parquet(files: Sequence[Path]) -> str:
    """SQL that reads exactly these files, whatever characters their paths have."""
    patterns = ", ".join(literal(re.sub(r"[*?\[]", r"[\g<0>]", str(file))) for file in files)
    return f"read_parquet([{patterns}], hive_partitioning = false)"


def rows_in(path: Path) -> str:
    """SQL that reads a table's file, or the folder of its parts."""
    return parquet(sorted(path.glob("*.parquet")) if path.is_dir() else [path])


def fetch(connection: Connection, query: str, *parameters: object) -> list[Row]:
    result = connection.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def fetch_lazily(connection: Connection, query: str, *parameters: object) -> Generator[Row]:
    """For a long result of which only the start may be wanted. The connection stays free for other queries."""
    with connection.cursor().execute(_use_of(connection)) as cursor:
        names = [column[0] for column in cursor.execute(query, parameters).description]
        for row in iter(cursor.fetchone, None):
            yield dict(zip(names, row, strict=True))


def _use_of(connection: Connection) -> str:
    """A new cursor does not share the connection's choice of database."""
    ((database,),) = connection.execute("SELECT current_database()").fetchall()
    return f'USE "{database}"'


@contextmanager
def side_jobs(connection: Connection) -> Iterator[Callable[..., Future[Any]]]:
    """A function that starts `job(cursor, *arguments)` on another thread, since most queries keep one core busy.

    All jobs end with the block, so before the connection is closed.
    """
    use = _use_of(connection)

    def run(cursor: Connection, job: Callable[..., object], *arguments: object) -> object:
        with cursor:
            return job(cursor.execute(use), *arguments)

    with ThreadPoolExecutor(_SIDE_JOBS) as pool:
        yield lambda job, *arguments: pool.submit(run, connection.cursor(), job, *arguments)


def is_one_select(connection: Connection, text: str) -> bool:
    return [each.type for each in connection.extract_statements(text)] == [duckdb.StatementType.SELECT]


def fault_in(error: duckdb.Error) -> tuple[str, str]:
    """The line of the query that DuckDB blames, and its reason."""
    reason, _, place = str(error).partition("\n\nLINE ")
    return place.partition(":")[0] or "1", reason
