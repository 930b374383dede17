"""Running a mapping's query where it can see the matching files and nothing else."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import duckdb
import polars as pl
import pyarrow as pa

from arcledger.formats.inputs import Input, Opener
from arcledger.project.params import MANUAL, MappingFile
from arcledger.runtime.credentials import without_credentials
from arcledger.runtime.database import fault_in, one_select, open_database
from arcledger.runtime.errors import UsageError
from arcledger.runtime.filenames import COMPRESSED
from arcledger_schemas.mapped import MappedAction, MappedRow, MappedSummary

type PlayKey = tuple[str | None, str | None, str | None]  # Its scorecard, play and game.

KEY = ("scorecard", "play", "game")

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
    WITH numbered AS NOT MATERIALIZED (SELECT *, try_cast(step AS DECIMAL(38, 12)) AS number FROM mapped),

    -- Numbers that run on from play to play never repeat.
    custom AS (
        SELECT
            count_if(start <= 1) >= 0.9 * (count(*) - 1)
                AND (SELECT count(number) > count(DISTINCT number) FROM numbered) AS others_start_at_one
        FROM (SELECT min(number) AS start FROM numbered GROUP BY {_PLAY})
    )

    SELECT
        *,
        -- Steps may only give an order, as line numbers do. They count the actions if nearly all rise by one from 1.
        bool_and(number IS NOT NULL) OVER play AND avg((rise = 1)::INT) OVER play >= 0.9 AS rises_by_one,
        coalesce(rises_by_one AND first_step <= 1 AND rise > 1 AND NOT opens_level, false) AS follows_gap,
        coalesce(
            rises_by_one AND line = 1 AND number > 1 AND (others_start_at_one OR levels_completed ~ '0*[1-9].*'), false
        ) AS lacks_start
    FROM (
        SELECT
            * EXCLUDE (place) REPLACE (
                replace(regexp_replace(upper(action), '^([0-7])(\.0*)?$', 'ACTION\1'), 'ACTION0', 'RESET') AS action,
                upper(state) AS state
            ),
            row_number() OVER in_order AS line,
            step IS NULL OR number IS NOT NULL OR NOT is_text AS is_ordered,
            coalesce(number = lag(number) OVER in_order, step = lag(step) OVER in_order, false) AS is_repeat,
            number - lag(number) OVER in_order AS rise,
            first(number) OVER in_order AS first_step,
            lag(levels_completed) OVER in_order IS DISTINCT FROM lag(levels_completed, 2) OVER in_order
                AND line > 2 AS opens_level
        FROM numbered, custom
        WINDOW in_order AS (PARTITION BY {_PLAY} ORDER BY number, place)
    )
    WINDOW play AS (PARTITION BY {_PLAY})
"""
# A tuple of texts would put '10' before '2'.
_NATURAL_ORDER = r"[if(part ~ '\d+', lpad(part, 20, '0'), part) FOR part IN regexp_extract_all(step::TEXT, '\d+|\D+')]"
_SUMMARIES = f"SELECT *, row_number() OVER (PARTITION BY {_PLAY} ORDER BY rowid) AS line FROM mapped"


class QueryError(UsageError):
    """The query failed on the files that it was given."""


class _Files:
    """The table `files`. DuckDB gets one file at a time, so their number does not weigh on memory."""

    def __init__(self, logs: Sequence[Input]) -> None:
        self._logs = logs

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.RecordBatchReader.from_batches(_FILES, self._batches()).__arrow_c_stream__()

    def _batches(self) -> Iterator[pa.RecordBatch]:
        with Opener() as opener:
            for log in self._logs:
                blocks = (without_credentials(each, "log", opener.known_credentials) for _, each in opener.blocks(log))
                text = b"".join(blocks).decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
                path = COMPRESSED.sub("", log.path.removeprefix(log.prefix))
                yield pa.record_batch([[path], [text]], schema=_FILES)


class Sandbox:
    def __init__(self, mapping: MappingFile, scratch: Path, largest_file: int) -> None:
        self._mapping, self._scratch = mapping, scratch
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

    def plays_in(self, logs: Sequence[Input]) -> dict[PlayKey, int]:
        """Each play that these files give, with a hash of its rows."""
        rows = self._execute(f"SELECT {_PLAY}, sum(hash(each)) FROM ({self._query}) AS each GROUP BY ALL", logs)
        return {(scorecard, play, game): mark for scorecard, play, game, mark in rows}

    def batches(self) -> Iterator[pl.DataFrame]:
        """The rows of the last run, play by play and in order, with the columns of `model`."""
        rows = _ACTIONS if self.model is MappedAction else _SUMMARIES
        query = f"SELECT *, dense_rank() OVER (ORDER BY {_PLAY}) AS file FROM ({rows}) ORDER BY file, line"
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
            value = f"\"{column}\" ->> '$'" if types.get(column) == "JSON" else f'"{column}"::TEXT'
            return f"nullif(trim({value}), '')" if column in types else "NULL::TEXT"

        columns = [
            f'{as_text(column)} AS "{column}"' for column, kind in model.polars_schema().items() if kind == pl.String
        ]
        if model is MappedAction:
            has_text = "VARCHAR" in types["step"] or "JSON" in types["step"]
            place = _NATURAL_ORDER if has_text else "mapping.step"
            columns += [f"{place} AS place", f"{types['step'] in {'JSON', 'VARCHAR'}} AS is_text"]
        return model, f"SELECT {', '.join(columns)} FROM mapping"

    def _execute(self, query: str, logs: Sequence[Input]) -> list[tuple[Any, ...]]:
        self._connection.register("files", _Files(logs))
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

    def _blamed(self, error: duckdb.Error, *, has_line: bool = True) -> QueryError:
        line, reason = fault_in(error)
        if isinstance(error, duckdb.PermissionException):
            reason = "a mapping can read only the table `files`, and no other file or address"
        return QueryError(f"{self._mapping.name}{f':{line}' if has_line else ''}: {reason[:500]}")
