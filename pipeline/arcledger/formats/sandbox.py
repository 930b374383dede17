"""Running a mapping's query where it can see the matching files and nothing else."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import duckdb
import polars as pl
import pyarrow as pa

from arcledger.formats.inputs import Input, Opener
from arcledger.formats.sheets import CSV_ROWS, SheetError, Sheets
from arcledger.project.params import MANUAL, MappingFile
from arcledger.runtime.database import fault_in, one_select, open_database
from arcledger.runtime.errors import UsageError
from arcledger.runtime.filenames import COMPRESSED
from arcledger_schemas.mapped import MappedAction, MappedRow, MappedSummary

KEY = ("scorecard", "agent", "play", "game")  # What tells one play from another.

type PlayKey = tuple[str | None, ...]  # For a summary, also the `mark` of its row.

_FILES = pa.schema({"path": pa.string(), "text": pa.large_string()})
_REQUIRED: dict[type[MappedRow], tuple[str, ...]] = {
    MappedAction: ("game", "step", "action"),
    MappedSummary: ("game", "level_actions", "levels_completed"),
}
_BYTES_A_BYTE_OF_JSON = 40  # DuckDB cannot spill the document that it is parsing.
# A function in FROM, as in `FROM files, json_each(text)`, has the whole text copied for each of its rows.
_MOST_BYTES = 4 * 10**9
_BATCH_ROWS = 50_000
_BATCH_BYTES = 32 * 2**20
_PLAY = ", ".join(KEY)
_ACTIONS = rf"""
    SELECT
        * REPLACE (
            replace(regexp_replace(upper(action), '^([0-7])(\.0*)?$', 'ACTION\1'), 'ACTION0', 'RESET') AS action,
            upper(state) AS state
        ),
        dense_rank() OVER (ORDER BY {_PLAY}) AS file,
        row_number() OVER (PARTITION BY {_PLAY} ORDER BY parts, rowid) AS line,
        step IS NULL AND action IS NULL AND count(*) OVER (PARTITION BY {_PLAY}) = 1 AS is_empty
    FROM mapped
"""
_SUMMARIES = "SELECT *, row_number() OVER (ORDER BY rowid) AS file, 1 AS line FROM mapped"
_PARTS = """[
    try_cast(part AS DOUBLE) FOR part IN CASE json_type(to_json(mapping.step))
        WHEN 'ARRAY' THEN to_json(mapping.step) ->> '$[*]'
        WHEN 'OBJECT' THEN to_json(mapping.step) ->> '$.*'
        ELSE [to_json(mapping.step) ->> '$']
    END
]"""


class QueryError(UsageError):
    """The query failed on the files that it was given."""


class _Table:
    """DuckDB gets the rows of one file at a time, so the number of files does not weigh on memory."""

    def __init__(self, schema: pa.Schema, batches: Callable[[], Iterator[pa.RecordBatch]]) -> None:
        self._schema, self._batches = schema, batches

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.RecordBatchReader.from_batches(self._schema, self._batches()).__arrow_c_stream__()


def _texts(logs: Sequence[Input]) -> Iterator[tuple[str, str]]:
    """Each one's path, as the query sees it, and its text."""
    with Opener() as opener:
        for log in logs:
            blocks = (opener.blanked(log, each) for _, each in opener.blocks(log))
            text = b"".join(blocks).decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
            yield COMPRESSED.sub("", log.path_in_source), text


def _files(logs: Sequence[Input]) -> Iterator[pa.RecordBatch]:
    return (pa.record_batch([[path], [text]], schema=_FILES) for path, text in _texts(logs))


class Sandbox:
    def __init__(self, mapping: MappingFile, scratch: Path, largest_file: int) -> None:
        self._mapping, self._scratch = mapping, scratch
        self.sheets = Sheets(scratch / "sheets") if "csv_rows" in mapping.text.lower() else None
        self._open(_BYTES_A_BYTE_OF_JSON * largest_file)

    def _open(self, held_bytes: int) -> None:
        self._held_bytes, self._connection = held_bytes, open_database(self._scratch, held_bytes)
        # One thread keeps the rows in order, which `row_number() OVER ()` depends on.
        self._connection.execute("""
            SET threads = 1; SET TimeZone = 'UTC'; SET autoload_known_extensions = false;
            SET enable_external_access = false; SET lock_configuration = true
        """)
        self.model, self._query = self._bound()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def run(self, logs: Sequence[Input]) -> None:
        """Keeps the result, for `batches`."""
        self._execute(f"CREATE OR REPLACE TABLE mapped AS {self._query}", logs)

    @property
    def key(self) -> tuple[str, ...]:
        """The columns of a `PlayKey`."""
        return KEY if self.model is MappedAction else (*KEY, "mark")

    def plays_in(self, logs: Sequence[Input]) -> dict[PlayKey, tuple[int, int]]:
        """Each play that these files give, with the number of its rows and a hash of them."""
        query = f"SELECT {', '.join(self.key)}, count(*), sum(hash(each)) FROM ({self._query}) AS each GROUP BY ALL"
        return {row[:-2]: row[-2:] for row in self._execute(query, logs)}

    def batches(self) -> Iterator[pl.DataFrame]:
        """The rows of the last run, play by play and in order, with the columns of `model`."""
        query = f"{_ACTIONS if self.model is MappedAction else _SUMMARIES} ORDER BY file, line"
        ((row_bytes,),) = self._connection.sql("SELECT avg(strlen(mapped::TEXT)) FROM mapped").fetchall()
        size, schema = min(_BATCH_ROWS, int(_BATCH_BYTES / (row_bytes or 1)) + 1), self.model.polars_schema()
        for batch in self._connection.sql(query).to_arrow_reader(size):
            yield pl.DataFrame(batch).select(schema.names()).cast(schema)

    def _bound(self) -> tuple[type[MappedRow], str]:
        """The kind of row that the query returns, and a query that gives each of its columns as text."""
        name, text = self._mapping
        try:
            query = one_select(self._connection, text)
        except duckdb.Error as error:
            raise self._blamed(error) from error
        if not query:
            raise UsageError(f"{name}:1: expected one SELECT statement, as {MANUAL} shows.")
        types = {column.lower(): kind for column, kind, *_ in self._execute(f"DESCRIBE {query}", [])}
        model = MappedSummary if "level_actions" in types and "action" not in types else MappedAction
        if lacking := [column for column in _REQUIRED[model] if column not in types]:
            raise UsageError(
                f"{name}:1: the query returns {', '.join(types)}, and lacks {', '.join(lacking)}. A row is an action "
                "with game, step and action, or a summary with game, level_actions and levels_completed."
            )
        self._connection.sql(query).create_view("mapping")

        def as_text(column: str) -> str:
            value = f"mapping.{column} ->> '$'" if types.get(column) == "JSON" else f"mapping.{column}::TEXT"
            return f"nullif(trim({value}), '')" if column in types else "NULL::TEXT"

        texts = {name: as_text(name) for name, kind in model.polars_schema().items() if kind == pl.String}
        texts["commit"] = f"lower({texts['commit']})"
        if model is MappedAction:
            texts |= {"parts": _PARTS, "has_positions": str(types.keys() >= {"x", "y"})}
        else:
            texts["mark"] = f"md5([{', '.join(texts.values())}]::TEXT)"
        columns = [f'{value} AS "{name}"' for name, value in texts.items()]
        return model, f"SELECT {', '.join(columns)} FROM mapping"

    def _execute(self, query: str, logs: Sequence[Input]) -> list[tuple[Any, ...]]:
        self._connection.register("files", _Table(_FILES, partial(_files, logs)))
        if self.sheets:
            self._connection.register("csv_rows", _Table(CSV_ROWS, self._parsed(self.sheets, logs)))
        try:
            return self._connection.execute(query).fetchall()
        except duckdb.OutOfMemoryException as error:
            if self._held_bytes >= _MOST_BYTES:
                raise UsageError(
                    f"{self._mapping.name} needs over {self._held_bytes / 1e9:.0f} GB of memory. Split the text with "
                    f"`unnest` in a SELECT list and not in FROM, as {MANUAL} shows."
                ) from error
            self._connection.close()
            self._open(_MOST_BYTES)
            return self._execute(query, logs)
        except duckdb.Error as error:
            raise self._blamed(error, has_line=not logs) from error

    def _parsed(self, sheets: Sheets, logs: Sequence[Input]) -> Callable[[], Iterator[pa.RecordBatch]]:
        new = [log for log in logs if log.path not in sheets]
        for log, (path, text) in zip(new, _texts(new), strict=True):
            try:
                sheets.add(log.path, path, text)
            except SheetError as error:
                raise QueryError(f"csv_rows: {error}") from error
        return partial(sheets.batches, [log.path for log in logs])

    def _blamed(self, error: duckdb.Error, *, has_line: bool = True) -> QueryError:
        line, reason = fault_in(error)
        if isinstance(error, duckdb.PermissionException):
            reason = "a mapping can read only the tables `files` and `csv_rows`, and no other file or address"
        return QueryError(f"{self._mapping.name}{f':{line}' if has_line else ''}: {reason[:500]}")
