"""Building tables from validated rows, each when it is first asked for."""

import inspect
import re
from functools import cache
from pathlib import Path
from typing import Self, get_args

import polars as pl

from arcledger.project.params import Params, Rules
from arcledger.sources.catalogue import catalogue
from arcledger.sources.origin import Origin
from arcledger.tables.database import BUILD_MEMORY, Row, fetch, literal, open_database, parquet
from arcledger.validate.origin import validate
from arcledger.validate.validated import Validated
from arcledger_schemas.codes import CODES
from arcledger_schemas.tables import TABLES

_SQL = Path(__file__).with_name("sql")
_REFERENCE = re.compile(r"\b(?:FROM|JOIN)\s+(\w+)")
# Without cards, checking a file need not count its runs, which would be half of its SQL.
_NO_PROBLEMS = "SELECT source, path, line, code, message FROM in_problems WHERE false"
_SQL_TYPES: dict[object, str] = {
    pl.String(): "VARCHAR",
    pl.Boolean(): "BOOLEAN",
    pl.Int32(): "INTEGER",
    pl.Int64(): "BIGINT",
    pl.Float64(): "DOUBLE",
    pl.Datetime(): "TIMESTAMP",
    pl.List(pl.Int32): "INTEGER[]",
    pl.List(pl.String): "VARCHAR[]",
}


class _ArrowStream:
    """Hands DuckDB a polars frame through Arrow's C interface, which needs no pyarrow."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._frame.__arrow_c_stream__(requested_schema)


class Ledger:
    """The SQL files' results. They may have working columns, which `query` leaves out of a published table."""

    def __init__(self, validated: Validated, params: Params, scratch: Path) -> None:
        score, resets = params.score, params.validate.resets
        self.validated = validated
        self.connection = open_database(scratch / "spill", memory_limit=BUILD_MEMORY)
        self._built: set[str] = set()
        self._has_cards = not validated.cards.is_empty()
        codes = pl.DataFrame(
            [(code, each.severity, each.fix) for code, each in CODES.items()], ["code", "severity", "fix"], orient="row"
        )
        for name, frame in {**validated.frames, "catalogue": catalogue(), "codes": codes}.items():
            self.connection.register(f"in_{name}", _ArrowStream(frame))
        self.connection.execute(
            f"""
            SET VARIABLE rules = {literal(score.rules)};
            SET VARIABLE all_rules = {list(get_args(Rules))};
            SET VARIABLE baselines = {literal(score.baselines)};
            SET VARIABLE resets = {literal(resets)};
            CREATE VIEW in_lines AS FROM {parquet(validated.lines)};
            {(_SQL / "macros.sql").read_text("utf-8")}
            """
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def build(self, name: str) -> None:
        if name in self._built:
            return
        self._built.add(name)
        is_moot = name == "card_problems" and not self._has_cards
        query = _NO_PROBLEMS if is_moot else _sql_files()[name].read_text("utf-8")
        for other in _REFERENCE.findall(query):
            if other in _sql_files():
                self.build(other)
        # Steps can outgrow memory, and are cheap to derive again.
        self.connection.execute(f"CREATE {'VIEW' if name == 'steps' else 'TABLE'} {name} AS {query}")

    def query(self, table: str) -> str:
        """SQL for a published table: its model's columns and types, in the order of its key."""
        self.build(table)
        columns = ", ".join(f'"{name}"::{sql_type} AS "{name}"' for name, sql_type in column_types(table).items())
        return f"SELECT {columns} FROM memory.{table} ORDER BY {', '.join(TABLES[table].to_schema().unique or ())}"

    def rows(self, table: str) -> list[Row]:
        return fetch(self.connection, self.query(table))


def column_types(table: str) -> dict[str, str]:
    return {name: _SQL_TYPES[column.dtype.type] for name, column in TABLES[table].to_schema().columns.items()}


def row_meaning(table: str) -> str:
    return inspect.getdoc(TABLES[table]) or ""


@cache
def _sql_files() -> dict[str, Path]:
    return {file.stem: file for file in _SQL.rglob("*.sql")}


def ledger_of(origin: Origin) -> Ledger:
    """Reads and checks the origin's files. The ledger lasts as long as the origin's scratch folder."""
    return Ledger(validate(origin), origin.params, origin.scratch)
