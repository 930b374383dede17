"""A team's own tables and checks. They read the published tables by `ref()`, as arcledger's own files do."""

import re
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import duckdb
import polars as pl

from arcledger.project.folders import Project
from arcledger.runtime.database import Connection, Row, fault_in, fetch, literal, one_select, open_database, rows_in
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.models import schema_errors
from arcledger.tables.graph import MACROS, REF
from arcledger_schemas.codes import CODES
from arcledger_schemas.tables import TABLES

_NAME = re.compile("[a-z_][a-z0-9_]*")
_OPTIONAL = "NULL::TEXT AS recording_hash, NULL::TEXT AS scorecard_id, NULL::INTEGER AS line, NULL::TEXT AS fix"
# A finding names a file. For a scorecard that is its first card, or else its first recording.
_AS_FINDINGS = f"""
    WITH files AS (
        SELECT recording_hash, scorecard_id, source, path, 1 + (copy_of IS NOT NULL)::INT AS rank FROM recordings
        UNION ALL SELECT NULL, scorecard_id, source, path, 0 FROM cards WHERE kind = 'scorecard'
        UNION ALL SELECT recording_hash, scorecard_id, source, path, 3 FROM runs
    ),
    by_hash AS (SELECT recording_hash, min((rank, source, path)) AS file FROM files GROUP BY ALL),
    by_card AS (SELECT scorecard_id, min((rank, source, path)) AS file FROM files GROUP BY ALL)
    SELECT
        coalesce(by_hash.file[3], by_card.file[3], $2) AS path,
        line::INTEGER AS line,
        $1 AS code,
        'warning' AS severity,
        concat(CASE WHEN by_hash.file IS NULL THEN 'scorecard ' || scorecard_id || ': ' END, message) AS message,
        coalesce(fix, 'See ' || $2 || '.') AS fix,
        coalesce(by_hash.file[2], by_card.file[2], '.') AS source
    FROM (FROM offenders UNION ALL BY NAME SELECT {_OPTIONAL} WHERE false)
    LEFT JOIN by_hash USING (recording_hash)
    LEFT JOIN by_card USING (scorecard_id)
"""
_ONCE_A_LINE = f"""
    SELECT
        source, path, line, code, severity, min(fix) AS fix, count(*)::INT AS occurrences,
        nullif(array_to_string(list_sort(list(DISTINCT message))[:5], '; '), '')
            || if(count(DISTINCT message) > 5, '; and more', '') AS message
    FROM ({_AS_FINDINGS})
    GROUP BY source, path, line, code, severity
"""


class Extension:
    def __init__(self, project: Project) -> None:
        self._root, self._folders = project.root, project.own_folders
        self._tables, self._checks = project.own_sql("tables"), project.own_sql("checks")

    def write(self, folder: Path, scratch: Path) -> list[Row]:
        """Adds its tables to those in `folder`, and its findings to those there, which it returns."""
        if not self._tables and not self._checks:
            return []
        # DuckDB judges a relative path from the current folder. Any other file would be an input that nothing watches.
        with chdir(self._root), open_database(scratch / "own-spill") as connection:
            allowed = ", ".join(map(literal, [folder, *self._folders]))
            connection.execute(f"{MACROS}; SET allowed_directories = [{allowed}]; SET enable_external_access = false")
            for name in TABLES:
                connection.execute(f"CREATE VIEW {name} AS FROM {rows_in(folder / f'{name}.parquet')}")
            for name in self._in_order():
                with self._blaming(self._tables[name]):
                    self._query(connection, self._tables[name]).create(f'"{name}"')
                    target = literal(folder / f"{name}.parquet")
                    connection.execute(f'COPY (FROM "{name}" ORDER BY ALL) TO {target} (COMPRESSION zstd)')
            connection.execute("CREATE TEMP TABLE found AS FROM findings")
            for name, file in self._checks.items():
                self._check(connection, name, file)
            target = literal(folder / "findings.parquet")
            connection.execute(
                f"COPY (FROM found ORDER BY source, path, line, code, message, fix) TO {target} (COMPRESSION zstd)"
            )
            return fetch(connection, "FROM found WHERE list_contains(?, code) ORDER BY ALL", list(self._checks))

    def _check(self, connection: Connection, name: str, file: Path) -> None:
        if name in CODES:
            raise LedgerError(f"{self._shown(file)}: arcledger has a finding called {name}. Rename the file.")
        with self._blaming(file):
            rows = self._query(connection, file)
            if "message" not in rows.columns or {"recording_hash", "scorecard_id"}.isdisjoint(rows.columns):
                raise LedgerError(
                    f"{self._shown(file)}: a check returns `message`, and `recording_hash` or `scorecard_id`."
                )
            rows.create_view("offenders")
            connection.execute(f"INSERT INTO found BY NAME {_ONCE_A_LINE}", [name, self._shown(file)])
            own = pl.DataFrame(connection.sql("FROM found WHERE code = $1", params=[name]))
        for error in schema_errors(TABLES["findings"], own):
            fault = "`line` counts from 1, or is null" if error.schema.name == "line" else "`message` may not be null"
            raise LedgerError(f"{self._shown(file)}: {fault}.\nThe tables are as they were.")

    def _in_order(self) -> list[str]:
        for name, file in self._tables.items():
            if name in {*TABLES, "found", "offenders"} or not _NAME.fullmatch(name):
                raise LedgerError(
                    f"{self._shown(file)}: a table needs a name of its own, such as my_scores. Rename the file."
                )
        needs = {
            name: {ref[1] for ref in _refs_in(_text(file))} & self._tables.keys() for name, file in self._tables.items()
        }
        try:
            return list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            circle = error.args[1]
            raise LedgerError(
                f"{self._shown(self._tables[circle[0]])}: it rests on itself: {' → '.join(circle)}."
            ) from None

    def _query(self, connection: Connection, file: Path) -> duckdb.DuckDBPyRelation:
        text = _text(file)
        for ref in reversed(_refs_in(text)):
            if ref[1] not in {*TABLES, *self._tables}:
                line = text.count("\n", 0, ref.start()) + 1
                raise LedgerError(
                    f"{self._shown(file)}:{line}: there is no published table {ref[1]}, nor one of yours."
                )
            text = f'{text[: ref.start()]}"{ref[1]}"{text[ref.end() :]}'
        if not (query := one_select(connection, text)):
            raise LedgerError(f"{self._shown(file)}:1: expected one SELECT statement.")
        connection.execute(f"DESCRIBE {query}").fetchall()  # Unlike a relation's, its errors have a line.
        return connection.sql(query)

    @contextmanager
    def _blaming(self, file: Path) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            line, reason = fault_in(error)
            if refused := re.match(r'Permission Error: Cannot access \w+ "(.*)"', reason):
                reason = (
                    f"it reads {refused[1]}, and a change to that would rebuild nothing. Put the file in a folder "
                    "under `extend`, other than the ledger's own, and name it from the ledger's folder."
                )
            raise LedgerError(f"{self._shown(file)}:{line}: {reason}\nThe tables are as they were.") from error

    def _shown(self, file: Path) -> str:
        return file.relative_to(self._root, walk_up=True).as_posix()


def _text(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace")


def _refs_in(text: str) -> list[re.Match[str]]:
    """Those that are code, and not within a comment or a string. DuckDB gives each token's place in bytes."""
    starts = {start for start, _ in duckdb.tokenize(text)}
    return [ref for ref in REF.finditer(text) if len(text[: ref.start()].encode()) in starts]
