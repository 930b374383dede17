"""What the pandera models say about the tables, in DuckDB's terms.

Building the tables needs nothing else of them. A project keeps this, since loading pandera would be a quarter of a
small rebuild.
"""

import inspect
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import polars as pl

from arcledger.runtime.memo import Memo

if TYPE_CHECKING:
    import pandera.polars as pa

    from arcledger_schemas.tables.columns import Table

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
_SQL_CHECKS = {
    "greater_than_or_equal_to": ">= {min_value}",
    "in_range": "BETWEEN {min_value} AND {max_value}",
    "isin": "IN {allowed_values}",
}


class Shape(msgspec.Struct):
    meaning: str  # What one row is.
    types: dict[str, str]
    descriptions: dict[str, str]
    key: list[str]
    rules: list[str]  # Conditions that no row may make false.
    references: list[tuple[tuple[str, ...], str]]  # As `Table.references`.

    @property
    def select_list(self) -> str:
        return ", ".join(f'"{name}"::{sql_type} AS "{name}"' for name, sql_type in self.types.items())


class Shapes(msgspec.Struct):
    published: dict[str, Shape]
    handed_over: dict[str, set[str]]  # The columns of each table in `data/validated`.


def shapes(kept_in: Path | None = None) -> Shapes:
    """`kept_in` is a cache that goes when the code changes."""
    if kept_in is None:
        return _of_the_models()
    memo = Memo(kept_in / "shapes.msgpack", dict[str, Shapes])
    memo.save(memo.known or {"all": _of_the_models()})
    return memo.known["all"]


@cache
def _of_the_models() -> Shapes:
    from arcledger.validate.handed_rows import MODELS
    from arcledger_schemas.tables import TABLES

    handed_over = {name: set(model.polars_schema()) for name, model in MODELS.items()}
    return Shapes({name: _shape_of(model) for name, model in TABLES.items()}, handed_over)


def _shape_of(model: "type[Table]") -> Shape:
    schema = model.to_schema()
    return Shape(
        inspect.getdoc(model) or "",
        {name: _SQL_TYPES[column.dtype.type] for name, column in schema.columns.items()},
        {name: column.description for name, column in schema.columns.items()},
        list(schema.unique or ()),
        [f'"{name}" {test}' for name, column in schema.columns.items() for test in _tests_of(column)],
        list(model.references().items()),
    )


def _tests_of(column: "pa.Column") -> list[str]:
    checks = [_SQL_CHECKS[str(check.name)].format(**check.statistics) for check in column.checks]
    return checks if column.nullable else ["IS NOT NULL", *checks]
