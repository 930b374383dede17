"""Building tables from validated rows, each when it is first asked for."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Self, get_args

import polars as pl

from arcledger.project.params import Params, Rules
from arcledger.tables.database import Connection, Row, fetch, limit_memory, literal, open_database, parquet
from arcledger.tables.graph import MACROS, build_order, query_of
from arcledger.validate.buckets import files_of
from arcledger.validate.shapes import ModelShapes, Shape
from arcledger.validate.validated import Validated
from arcledger_schemas.codes import CODES

if TYPE_CHECKING:
    from arcledger.sources.origin import Origin

_BYTES_A_STRETCH = 750
_OF_STEPS = ("counted_lines", "steps")  # They can outgrow memory, and are cheap to derive again.


class _ArrowStream:
    """Hands DuckDB a polars frame through Arrow's C interface, which needs no pyarrow."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._frame.__arrow_c_stream__(requested_schema)


class Ledger:
    """The SQL files' results. They may have working columns, which `query` leaves out of a published table."""

    def __init__(
        self, validated: Validated, params: Params, scratch: Path, published: Mapping[str, Shape] | None = None
    ) -> None:
        score, resets = params.score, params.validate.resets
        self.validated, self.published = validated, published or ModelShapes()
        self.connection = open_database(scratch / "spill")
        self._built: set[str] = set()
        codes = [(code, each.severity, each.fix) for code, each in CODES.items()]
        splits = [(name, game) for name, games in params.splits.items() for game in games]
        inputs = validated.tables | {
            "codes": pl.DataFrame(codes, dict.fromkeys(("code", "severity", "fix"), pl.String), orient="row"),
            "buckets": validated.buckets.with_row_index("bucket").explode("recording_hash"),
            "splits": pl.DataFrame(splits, dict.fromkeys(("split", "game"), pl.String), orient="row"),
        }
        for name, rows in inputs.items():
            self.register(f"in_{name}", rows)
        if files := [files_of(each) for each in validated.lines]:
            read_from(self.connection, "in_lines", [each.lines for each in files])
            read_from(self.connection, "in_stretches", [each.stretches for each in files])
        else:
            from arcledger_schemas.validated import KeptLine, Stretch  # See `shapes`.

            self.register("in_lines", KeptLine.polars_schema().to_frame())
            self.register("in_stretches", Stretch.polars_schema().to_frame())
        ((stretches,),) = self.connection.execute("SELECT count(*) FROM in_stretches").fetchall()
        limit_memory(self.connection, _BYTES_A_STRETCH * stretches)
        self.connection.execute(
            f"""
            -- From a table's statistics, which deleted rows are still part of, COPY would mark columns as never null.
            SET disabled_optimizers = 'statistics_propagation';
            SET VARIABLE rules = {literal(score.rules)};
            SET VARIABLE all_rules = {list(get_args(Rules))};
            SET VARIABLE baselines = {literal(score.baselines)};
            SET VARIABLE budget = {literal(str(score.budget)) if score.budget else "NULL"};
            SET VARIABLE resets = {literal(resets)};
            {MACROS}
            """
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def register(self, name: str, rows: pl.DataFrame) -> None:
        self.connection.register(name, _ArrowStream(rows))

    def build(self, target: str) -> None:
        for name in build_order(target):
            if name not in self._built:
                self._built.add(name)
                self._create(name)

    def _create(self, name: str) -> None:
        self.connection.execute(f"CREATE {'VIEW' if name in _OF_STEPS else 'TABLE'} {name} AS {query_of(name)}")

    def query(self, table: str) -> str:
        """SQL for a published table: its model's columns and types, in the order of its key."""
        self.build(table)
        shape = self.published[table]
        return f"SELECT {shape.select_list} FROM memory.main.{table} ORDER BY {', '.join(shape.key)}"

    def new_rows(self, table: str) -> str | None:
        """SQL for the rows that this build worked out, if it took the others from an earlier one."""
        return None

    def marks_of(self, tables: Iterable[str]) -> str:
        """SQL that gives each `recording_hash` a `mark`, which changes with any of its rows in these tables."""
        rows = " UNION ALL ".join(f"SELECT recording_hash, {self.hash_of_row(t)} AS mark FROM {t}" for t in tables)
        return f"SELECT recording_hash, sum(mark) AS mark FROM ({rows}) GROUP BY recording_hash"

    def hash_of_row(self, table: str) -> str:
        # DuckDB gives null and an empty list the same hash.
        return f"""hash({", ".join(f'"{name}", "{name}" IS NULL' for name in self.connection.table(table).columns)})"""

    def rows(self, table: str) -> list[Row]:
        return fetch(self.connection, self.query(table))


def read_from(connection: Connection, name: str, files: list[Path]) -> None:
    """On this connection alone, the input `name` is these files."""
    connection.execute(f"CREATE OR REPLACE TEMP VIEW {name} AS FROM {parquet(files)}")


def ledger_of(origin: "Origin", games: str | None = None) -> Ledger:
    """Reads and checks the origin's files. The ledger lasts as long as the origin's scratch folder."""
    from arcledger.validate.validating import validate  # The `tables` stage reads nothing, and is spared the import.

    validated = validate(origin)
    return Ledger(validated.only(games, origin.params.splits) if games else validated, origin.params, origin.scratch)
