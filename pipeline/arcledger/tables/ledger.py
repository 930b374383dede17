"""Building tables from validated rows, each when it is first asked for."""

from pathlib import Path
from typing import Self, get_args

import duckdb
import polars as pl

from arcledger.project.params import Params, Rules
from arcledger.runtime.database import Connection, Row, limit_memory, literal, open_database, parquet
from arcledger.sources.origin import Origin
from arcledger.stats.leaders import leaders_among
from arcledger.tables.graph import MACROS, build_order, query_of
from arcledger.tables.models import check_rows, key_of, sql_types
from arcledger.validate.buckets import files_of
from arcledger.validate.validated import Validated
from arcledger.validate.validating import validate
from arcledger_schemas.codes import CODES
from arcledger_schemas.validated import KeptLine, Stretch

_BYTES_A_STRETCH = 750
_OF_STEPS = ("counted_lines", "steps")  # They can outgrow memory, and are cheap to derive again.


class _ArrowStream:
    """Hands DuckDB a polars frame through Arrow's C interface, which needs no pyarrow."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._frame.__arrow_c_stream__(requested_schema)


class Ledger:
    """The SQL files' results. They may have working columns, which `table` leaves out of a published one."""

    def __init__(self, validated: Validated, params: Params, scratch: Path) -> None:
        score, resets = params.score, params.validate.resets
        self.validated = validated
        self.connection = open_database(scratch / "spill")
        self._built: set[str] = set()
        codes = [(code, each.severity, each.fix) for code, each in CODES.items()]
        splits = [(name, game) for name, games in params.splits.items() for game in games]
        inputs = validated.tables | {
            "codes": pl.DataFrame(codes, dict.fromkeys(("code", "severity", "fix"), pl.String), orient="row"),
            "splits": pl.DataFrame(splits, dict.fromkeys(("split", "game"), pl.String), orient="row"),
        }
        for name, rows in inputs.items():
            self._register(f"in_{name}", rows)
        if files := [files_of(each) for each in validated.lines]:
            read_from(self.connection, "in_lines", [each.lines for each in files])
            read_from(self.connection, "in_stretches", [each.stretches for each in files])
        else:
            self._register("in_lines", KeptLine.polars_schema().to_frame())
            self._register("in_stretches", Stretch.polars_schema().to_frame())
        ((stretches,),) = self.connection.execute("SELECT count(*) FROM in_stretches").fetchall()
        limit_memory(self.connection, _BYTES_A_STRETCH * stretches)
        self.connection.execute(
            f"""
            SET VARIABLE rules = {literal(score.rules)};
            SET VARIABLE all_rules = {list(get_args(Rules))};
            SET VARIABLE baselines = {literal(score.baselines)};
            SET VARIABLE budget = {literal(str(score.budget)) if score.budget else "NULL"};
            SET VARIABLE resets = {literal(resets)};
            {MACROS}
            """
        )
        scores, flags = duckdb.sqltype("DOUBLE[][][]"), duckdb.sqltype("BOOLEAN[]")
        self.connection.create_function(
            "leaders_among", lambda floors, ceilings: leaders_among(floors, ceilings), [scores, scores], flags
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def _register(self, name: str, rows: pl.DataFrame) -> None:
        self.connection.register(name, _ArrowStream(rows))

    def build(self, target: str) -> None:
        for name in build_order(target):
            if name not in self._built:
                self._built.add(name)
                kind = "VIEW" if name in _OF_STEPS else "TABLE"
                self.connection.execute(f"CREATE {kind} {name} AS {query_of(name)}")

    def table(self, name: str) -> pl.DataFrame:
        """A published table, checked by its model: with its columns and types, and in the order of its key."""
        self.build(name)
        columns = ", ".join(f'"{column}"::{kind} AS "{column}"' for column, kind in sql_types(name).items())
        rows = pl.DataFrame(self.connection.sql(f"SELECT {columns} FROM {name} ORDER BY {', '.join(key_of(name))}"))
        check_rows(name, rows := rows.rechunk())
        return rows

    def rows(self, table: str) -> list[Row]:
        return self.table(table).to_dicts()


def read_from(connection: Connection, name: str, files: list[Path]) -> None:
    """On this connection alone, the input `name` is these files."""
    connection.execute(f"CREATE OR REPLACE TEMP VIEW {name} AS FROM {parquet(files)}")


def ledger_of(origin: Origin, games: str | None = None) -> Ledger:
    """Reads and checks the origin's files. The ledger lasts as long as the origin's scratch folder."""
    validated = validate(origin)
    return Ledger(validated.only(games, origin.params.splits) if games else validated, origin.params, origin.scratch)
