"""A project's ledger, which keeps its costly tables from one build to the next.

The rows that a recording has in such a table follow from its own rows in that table's inputs. So each recording gets a
mark, a hash of those rows, and only the recordings whose marks have changed are worked out again.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import polars as pl

from arcledger.project.params import Params
from arcledger.runtime.errors import LedgerError
from arcledger.tables.database import DRAFT, QUICK_COMPRESSION, SMALL_GROUPS, literal, parquet
from arcledger.tables.graph import REF, lineage, sql_files
from arcledger.tables.ledger import Ledger
from arcledger.validate.buckets import digest_of, files_of
from arcledger.validate.shapes import Shape
from arcledger.validate.validated import Validated

# The tables of a group share their marks. A revised baseline touches only the second.
GROUPS = {
    "counts": ("attempts", "recounted_levels", "recounted_runs"),
    "levels": ("run_levels", "level_scores", "level_waste", "progress"),
}
_FILE = "kept.duckdb"
_GROUP_OF = {name: group for group, names in GROUPS.items() for name in names}
# Hashing these row by row would cost as much as working them out. The stretches have their file's digest instead.
_STAND_INS = {"in_stretches": "stretch_files"} | {name: f"kept.{group}_marks" for name, group in _GROUP_OF.items()}


class KeptLedger(Ledger):
    def __init__(
        self, validated: Validated, params: Params, scratch: Path, published: Mapping[str, Shape], cache: Path
    ) -> None:
        super().__init__(validated, params, scratch, published)
        # It is worked on in the scratch folder, so a build that fails or is killed leaves no unchecked rows behind.
        self._home, self._file = cache / _FILE, scratch / _FILE
        with suppress(FileNotFoundError):
            self._home.replace(self._file)
        self.connection.execute(f"ATTACH {literal(self._file)} AS kept ({DRAFT}, {SMALL_GROUPS}); {QUICK_COMPRESSION}")
        self._resets = params.validate.resets  # The other parameters reach these tables as columns of `runs`.
        self.worked_out: dict[str, int] = {}  # The number of recordings, for each group.
        digests = [digest_of(files_of(each).stretches) for each in validated.lines]
        self.register("digests", pl.DataFrame({"digest": digests}, {"digest": pl.String}).with_row_index("bucket"))
        self.connection.execute(
            "CREATE VIEW stretch_files AS SELECT recording_hash, digest FROM in_buckets JOIN digests USING (bucket)"
        )

    def __exit__(self, *ending: object) -> None:
        super().__exit__(*ending)
        if ending[1] is None or isinstance(ending[1], LedgerError):
            self._file.replace(self._home)

    def new_rows(self, table: str) -> str | None:
        group = _GROUP_OF.get(table)
        return group and f"SELECT {self.published[table].select_list} FROM stale_{group}.{table}"

    def marks_of(self, tables: Iterable[str]) -> str:
        return super().marks_of(dict.fromkeys(_STAND_INS.get(each, each) for each in tables))

    def _create(self, name: str) -> None:
        if name not in _GROUP_OF:
            super()._create(name)
        elif (group := _GROUP_OF[name]) not in self.worked_out:
            self._bring_up_to_date(group)

    def _bring_up_to_date(self, group: str) -> None:
        inputs = sorted({each for name in GROUPS[group] for each in lineage()[name]} - {*GROUPS[group]})
        for each in filter(lineage().__contains__, inputs):
            self.build(each)
        own = [each for each in inputs if "recording_hash" in self.connection.table(each).columns]
        shared = [each for each in inputs if each not in own]
        self.connection.execute(f"CREATE SCHEMA stale_{group}")
        self.worked_out[group] = self._find_stale(group, own, shared)
        self._work_out(group, own, shared)
        self._keep(group)

    def _find_stale(self, group: str, own: list[str], shared: list[str]) -> int:
        """A recording's mark covers its rows of the `own` inputs, and all the rows of the `shared` ones."""
        common = "".join(f", (SELECT sum({self.hash_of_row(each)}) FROM {each})" for each in shared)
        ((count,),) = self.connection.execute(
            f"""
            CREATE TABLE IF NOT EXISTS kept.{group}_marks (recording_hash TEXT, mark UBIGINT);
            CREATE TABLE stale_{group}.marks AS
                WITH now AS (
                    SELECT recording_hash, hash(mark, {literal(self._resets)}{common}) AS mark
                    FROM ({self.marks_of(own)})
                )
                SELECT recording_hash, now.mark
                FROM now
                FULL JOIN kept.{group}_marks AS before USING (recording_hash)
                WHERE now.mark IS DISTINCT FROM before.mark
            """
        ).fetchall()
        return int(count)

    def _work_out(self, group: str, own: list[str], shared: list[str]) -> None:
        """Runs the group's SQL on views of its inputs that have only the stale recordings."""
        for each in (*own, *shared):
            files = self._stale_stretches(group) if each == "in_stretches" else []
            rows, condition = parquet(files) if files else f"main.{each}", _is_stale(group) if each in own else "true"
            self.connection.execute(f"CREATE VIEW stale_{group}.{each} AS FROM {rows} WHERE {condition}")
        for name in GROUPS[group]:
            query = REF.sub(rf"stale_{group}.\1", sql_files()[name])
            self.connection.execute(f"CREATE TABLE stale_{group}.{name} AS {query}")

    def _stale_stretches(self, group: str) -> list[Path]:
        query = f"SELECT DISTINCT bucket FROM in_buckets WHERE {_is_stale(group)} ORDER BY bucket"
        buckets = list(self.validated.lines)
        return [files_of(buckets[number]).stretches for (number,) in self.connection.execute(query).fetchall()]

    def _keep(self, group: str) -> None:
        fresh = {name: f"stale_{group}.{name}" for name in GROUPS[group]}
        fresh[f"{group}_marks"] = f"stale_{group}.marks WHERE mark IS NOT NULL"
        replacements = "".join(
            f"""
            CREATE TABLE IF NOT EXISTS kept.{name} AS FROM {rows} LIMIT 0;
            DELETE FROM kept.{name} WHERE {_is_stale(group)};
            INSERT INTO kept.{name} FROM {rows};
            """
            for name, rows in fresh.items()
        )
        views = "".join(f"CREATE VIEW {name} AS FROM kept.{name};" for name in GROUPS[group])
        self.connection.execute(f"BEGIN; {replacements} COMMIT; {views}")


def _is_stale(group: str) -> str:
    return f"recording_hash IN (SELECT recording_hash FROM stale_{group}.marks)"
