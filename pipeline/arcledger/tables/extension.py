"""A team's own tables and checks. They read the published tables by `ref()`, as arcledger's own files do."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import duckdb

from arcledger.project.folders import Project
from arcledger.runtime.errors import LedgerError
from arcledger.tables.database import Connection, Row, fault_in, fetch, is_one_select, literal, open_database, parquet
from arcledger.tables.graph import MACROS, REF
from arcledger_schemas.codes import CODES

_NAME = re.compile("[a-z_][a-z0-9_]*")
_COMMENT = re.compile(r"--.*")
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
        1 AS occurrences,
        coalesce(by_hash.file[2], by_card.file[2], '.') AS source
    FROM (FROM offenders UNION ALL BY NAME SELECT {_OPTIONAL} WHERE false)
    LEFT JOIN by_hash USING (recording_hash)
    LEFT JOIN by_card USING (scorecard_id)
"""


class Extension:
    def __init__(self, project: Project, published: Collection[str]) -> None:
        self._root, self._published = project.root, published
        self.tables, self._checks = project.own_sql("tables"), project.own_sql("checks")
        self.amended = {"findings"}  # The published tables that `write` writes again.

    def write(self, folder: Path, files: Mapping[str, list[Path]], scratch: Path) -> list[Row]:
        """Adds its tables to `folder`, and its findings to those there, which it returns. `files` has each table's."""
        if not self.tables and not self._checks:
            return []
        with open_database(scratch / "own-spill") as connection:
            connection.execute(f"{MACROS}; SET file_search_path = {literal(self._root)}")
            for name, parts in files.items():
                connection.execute(f"CREATE VIEW {name} AS FROM {parquet(parts)}")
            for name in self._in_order():
                with self._blaming(self.tables[name]):
                    self._query(connection, self.tables[name]).create(f'"{name}"')
                    target = literal(folder / f"{name}.parquet")
                    connection.execute(f'COPY (FROM "{name}" ORDER BY ALL) TO {target} (COMPRESSION zstd)')
            connection.execute("CREATE TEMP TABLE found AS FROM findings")
            for name, file in self._checks.items():
                self._check(connection, name, file)
            target = literal(folder / "findings.parquet")
            connection.execute(
                f"COPY (FROM found ORDER BY source, path, line, code, message) TO {target} (COMPRESSION zstd)"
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
            connection.execute(f"INSERT INTO found BY NAME {_AS_FINDINGS}", [name, self._shown(file)])

    def _in_order(self) -> list[str]:
        for name, file in self.tables.items():
            if name in {*self._published, "found", "offenders"} or not _NAME.fullmatch(name):
                raise LedgerError(
                    f"{self._shown(file)}: a table needs a name of its own, such as my_scores. Rename the file."
                )
        needs = {
            name: {*REF.findall(_COMMENT.sub("", _text(file)))} & self.tables.keys()
            for name, file in self.tables.items()
        }
        try:
            return list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            circle = error.args[1]
            raise LedgerError(
                f"{self._shown(self.tables[circle[0]])}: it rests on itself: {' → '.join(circle)}."
            ) from None

    def _query(self, connection: Connection, file: Path) -> duckdb.DuckDBPyRelation:
        text = _text(file)
        for number, line in enumerate(_COMMENT.sub("", text).split("\n"), 1):
            if unknown := set(REF.findall(line)) - {*self._published, *self.tables}:
                raise LedgerError(
                    f"{self._shown(file)}:{number}: there is no published table {min(unknown)}, nor one of yours."
                )
        text = REF.sub(r'"\1"', text)
        if not is_one_select(connection, text):
            raise LedgerError(f"{self._shown(file)}:1: expected one SELECT statement.")
        connection.execute(f"DESCRIBE {text}").fetchall()  # Unlike a relation's, its errors have a line.
        return connection.sql(text)

    @contextmanager
    def _blaming(self, file: Path) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            line, reason = fault_in(error)
            raise LedgerError(f"{self._shown(file)}:{line}: {reason}\nThe tables are as they were.") from error

    def _shown(self, file: Path) -> str:
        return file.relative_to(self._root, walk_up=True).as_posix()


def _text(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace")
