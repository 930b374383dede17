"""Opening DuckDB the way every part of the product needs it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb

type Connection = duckdb.DuckDBPyConnection
type Row = dict[str, Any]

# Past its limit DuckDB spills to disk. A caller says how much more its queries hold that cannot be spilt.
_LEAST_BYTES = 400_000_000
_MOST_THREADS = 4
# What reading a damaged file can raise. DuckDB's own message may hold the bytes that it could not read.
DAMAGE = (duckdb.Error, UnicodeDecodeError)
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


def one_select(connection: Connection, text: str) -> str | None:
    """The query without its closing semicolon, so that it can stand in another. None unless it is one SELECT."""
    if [each.type for each in connection.extract_statements(text)] != [duckdb.StatementType.SELECT]:
        return None
    content = text.encode()  # DuckDB gives each token's place in bytes.
    ends = [start for start, _ in duckdb.tokenize(text) if content[start : start + 1] == b";"]
    return content[: min(ends, default=None)].decode()


def is_corrupt(error: Exception) -> bool:
    """DuckDB has no class for a block that fails its checksum, or that lies past a cut."""
    return any(words in str(error) for words in ("Corrupt database file", "read enough bytes", "not a valid DuckDB"))


def fault_in(error: duckdb.Error) -> tuple[str, str]:
    """The line of the query that DuckDB blames, and its reason."""
    reason, _, place = str(error).partition("\n\nLINE ")
    return place.partition(":")[0] or "1", reason
