"""A project's ledger, which keeps its costly tables from one build to the next.

The rows that a recording has in such a table follow from its own rows in that table's inputs. So each recording gets a
mark, a hash of those rows, and only the recordings whose marks have changed are worked out again.
"""

from pathlib import Path

import polars as pl

from arcledger.project.params import Params
from arcledger.runtime.errors import LedgerError
from arcledger.tables.database import literal
from arcledger.tables.graph import REF, lineage, sql_files
from arcledger.tables.ledger import Ledger, published_columns
from arcledger.validate.buckets import digest_of, files_of
from arcledger.validate.validated import Validated

# The tables of a group share their marks. A revised baseline touches only the second.
GROUPS = {
    "counts": ("attempts", "recounted_levels", "recounted_runs"),
    "levels": ("run_levels", "level_scores", "level_waste", "progress"),
}
_GROUP_OF = {name: group for group, names in GROUPS.items() for name in names}


class KeptLedger(Ledger):
    def __init__(self, validated: Validated, params: Params, scratch: Path, cache: Path) -> None:
        super().__init__(validated, params, scratch)
        self._file = cache / "kept.duckdb"
        self._resets = params.validate.resets  # The other parameters reach these tables as columns of `runs`.
        self.worked_out: dict[str, int] = {}  # The number of recordings, for each group.
        # Hashing the stretches row by row would cost as much as counting them.
        files = {
            "recording_hash": list(validated.lines.values()),
            "digest": [digest_of(files_of(each).stretches) for each in validated.lines],
        }
        schema = pl.Schema({"recording_hash": pl.List(pl.String), "digest": pl.String()})
        self.register("stretch_files", pl.DataFrame(files, schema).explode("recording_hash"))

    def __exit__(self, *ending: object) -> None:
        super().__exit__(*ending)
        # Its rows may be damaged, or may not have passed their checks.
        if ending[1] and not isinstance(ending[1], LedgerError):
            for file in self._file.parent.glob(f"{self._file.name}*"):
                file.unlink()

    def new_rows(self, table: str) -> str | None:
        return (
            f"SELECT {published_columns(table)} FROM stale_{_GROUP_OF[table]}.{table}" if table in _GROUP_OF else None
        )

    def _create(self, name: str) -> None:
        if name not in _GROUP_OF:
            super()._create(name)
        elif (group := _GROUP_OF[name]) not in self.worked_out:
            self._bring_up_to_date(group)

    def _bring_up_to_date(self, group: str) -> None:
        names, execute = GROUPS[group], self.connection.execute
        inputs = sorted({each for name in names for each in lineage()[name]} - {*names})
        for each in filter(lineage().__contains__, inputs):
            self.build(each)
        own = [each for each in inputs if "recording_hash" in self.connection.table(each).columns]
        execute(
            f"""
            ATTACH IF NOT EXISTS {literal(self._file)} AS kept;
            CREATE SCHEMA stale_{group};
            CREATE TABLE IF NOT EXISTS kept.{group}_marks (recording_hash TEXT, mark UBIGINT);
            CREATE TEMP TABLE {group}_stale AS
                SELECT recording_hash, now.mark
                FROM ({self._marks(own, [each for each in inputs if each not in own])}) AS now
                FULL JOIN kept.{group}_marks AS before USING (recording_hash)
                WHERE now.mark IS DISTINCT FROM before.mark
            """
        )
        ((self.worked_out[group],),) = execute(f"SELECT count(*) FROM {group}_stale").fetchall()
        is_stale = f"recording_hash IN (SELECT recording_hash FROM {group}_stale)"
        for each in inputs:
            execute(f"CREATE VIEW stale_{group}.{each} AS FROM main.{each} WHERE {is_stale if each in own else 'true'}")
        for name in names:
            execute(f"CREATE TABLE stale_{group}.{name} AS {REF.sub(rf'stale_{group}.\1', sql_files()[name])}")
        execute("BEGIN")
        for name in names:
            execute(
                f"""
                CREATE TABLE IF NOT EXISTS kept.{name} AS FROM stale_{group}.{name} LIMIT 0;
                DELETE FROM kept.{name} WHERE {is_stale};
                INSERT INTO kept.{name} FROM stale_{group}.{name}
                """
            )
        execute(
            f"""
            DELETE FROM kept.{group}_marks WHERE {is_stale};
            INSERT INTO kept.{group}_marks FROM {group}_stale WHERE mark IS NOT NULL;
            COMMIT
            """
        )
        for name in names:
            execute(f"CREATE VIEW {name} AS FROM kept.{name}")

    def _marks(self, own: list[str], shared: list[str]) -> str:
        """A recording's mark covers its rows of the `own` inputs, and all the rows of the `shared` ones."""
        stand_ins = {"in_stretches": "stretch_files"} | {
            name: f"kept.{group}_marks" for name, group in _GROUP_OF.items()
        }
        tables = (stand_ins.get(each, each) for each in own)
        rows = " UNION ALL ".join(
            f"SELECT recording_hash, {self._hash_of_row(each)} AS mark FROM {each}" for each in tables
        )
        common = "".join(f", (SELECT sum({self._hash_of_row(each)}) FROM {each})" for each in shared)
        mark = f"hash(sum(mark), {literal(self._resets)}{common})"
        return f"SELECT recording_hash, {mark} AS mark FROM ({rows}) GROUP BY ALL"

    def _hash_of_row(self, table: str) -> str:
        # DuckDB gives null and an empty list the same hash.
        return f"""hash({", ".join(f'"{name}", "{name}" IS NULL' for name in self.connection.table(table).columns)})"""
