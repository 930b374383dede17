"""Pandera checks that know which finding they stand for."""

import re
from typing import Any

import pandera.polars as pa
import polars as pl

from arcledger_schemas.codes import FindingCode

# pandera prints `error` as it is, so there the values of the failing row are left out.
_PLACEHOLDER = re.compile(r"\{[^{}]*\}")


def rule(code: FindingCode, holds: pl.Expr, message: str, *, key: str | None = None) -> Any:
    """A row check. `message` is formatted with the failing row, and a row where `holds` is null passes.

    `key` names the JSON key to point at, in a document whose rows have no line of their own.
    """
    known = FindingCode(code)  # An unknown code would have no severity, and its file would pass.

    def check(_model: type, data: pa.PolarsData) -> pl.LazyFrame:
        if key in holds.meta.root_names() and key not in data.lazyframe.collect_schema():
            return data.lazyframe.select(pl.repeat(True, pl.len()))  # A document may lack an optional key.
        return data.lazyframe.select(holds.fill_null(True))

    return pa.dataframe_check(
        title=known,
        error=_PLACEHOLDER.sub("…", message),
        description=message,
        statistics={"key": key},
        n_failure_cases=1,
    )(check)


def field(key: str, expected: str, **checks: Any) -> Any:
    """A column read from the JSON key `key`. A value that fails `checks` is an `invalid-field`."""
    return pa.Field(title=key, description=expected, n_failure_cases=1, **checks)


def column(description: str, **checks: Any) -> Any:
    return pa.Field(description=description, **checks)


def optional(description: str, **checks: Any) -> Any:
    return column(description, nullable=True, **checks)


def counts(description: str) -> Any:
    return optional(description, dtype_kwargs={"inner": pl.Int32})


def texts(description: str) -> Any:
    return column(description, dtype_kwargs={"inner": pl.String})


class Rows(pa.DataFrameModel):
    """A model that names every column. Its docstring says what one row is."""

    class Config:
        strict = True

    @classmethod
    def polars_schema(cls) -> pl.Schema:
        return pl.Schema({name: column.dtype.type for name, column in cls.to_schema().columns.items()})
