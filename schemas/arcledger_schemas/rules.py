"""Pandera checks that know which finding they stand for."""

from typing import Any

import pandera.polars as pa
import polars as pl


def rule(code: str, holds: pl.Expr, message: str, *, key: str | None = None) -> Any:
    """A row check. `message` is formatted with the failing row, and a row where `holds` is null passes.

    `key` names the JSON key to point at, in a document whose rows have no line of their own.
    """

    def check(_model: type, data: pa.PolarsData) -> pl.LazyFrame:
        return data.lazyframe.select(holds.fill_null(True))

    return pa.dataframe_check(title=code, error=message, description=key, n_failure_cases=1)(check)


def field(key: str, expected: str, **checks: Any) -> Any:
    """A column read from the JSON key `key`. A value that fails `checks` is an `invalid-field`."""
    return pa.Field(title=key, description=expected, n_failure_cases=1, **checks)
