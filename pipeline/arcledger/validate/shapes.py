"""What the pandera models say about the tables, in DuckDB's terms.

Building the tables needs nothing else of them. A project keeps this, since loading pandera would be a quarter of a
small rebuild.
"""

import inspect
from collections.abc import Iterator, Mapping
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
    published: dict[str, Shape] = {}
    handed_over: dict[str, set[str]] = {}  # The columns of each table in `data/validated`.


class ModelShapes(Mapping[str, Shape]):
    """Those of the published tables. Each is made when it is asked for, since a command needs few of them."""

    def __init__(self) -> None:
        from arcledger_schemas.tables import TABLES

        self._models = TABLES

    def __getitem__(self, table: str) -> Shape:
        return _shape_of(self._models[table])

    def __iter__(self) -> Iterator[str]:
        return iter(self._models)

    def __len__(self) -> int:
        return len(self._models)


def handed_columns() -> dict[str, set[str]]:
    from arcledger.validate.handed_rows import MODELS

    return {name: set(model.polars_schema()) for name, model in MODELS.items()}


def shapes_kept_in(cache: Path) -> Shapes:
    """The cache must be one that goes when the code changes."""
    memo = Memo(cache / "shapes.msgpack", Shapes)
    if not memo.known.published:
        memo.save(Shapes(dict(ModelShapes()), handed_columns()))
    return memo.known


@cache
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
