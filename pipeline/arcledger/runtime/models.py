"""Running a pandera model and turning its failures into problems."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandera.polars as pa
import polars as pl
from pandera.config import ValidationDepth, config_context
from pandera.errors import SchemaError, SchemaErrors

from arcledger.runtime.problems import Problem
from arcledger_schemas.codes import FindingCode


class Failure(NamedTuple):
    file: int
    key: str | None  # The JSON key at fault.
    problem: Problem


def schema_errors(model: type[pa.DataFrameModel], rows: pl.DataFrame) -> list[SchemaError]:
    # Environment variables can switch pandera off, and then every file would pass.
    always = config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA)
    with always, pl.Config(engine_affinity="in-memory"):  # Streaming doubles the cost of its many small queries.
        try:
            model.to_schema().validate(rows, lazy=True)
        except SchemaErrors as errors:
            return list(errors.schema_errors)
    return []


def failures(model: type[pa.DataFrameModel], rows: pl.DataFrame) -> Iterator[Failure]:
    """Each failed check of each file, at its first line. `rows` has the columns `file` and `line`."""
    for error in schema_errors(model, rows) if len(rows) else []:
        if not isinstance(error.check_output, pl.DataFrame | pl.LazyFrame):
            raise error  # No row is at fault: the reader and the model disagree.
        failed = rows.filter(~error.check_output.lazy().collect().to_series())
        firsts = failed.sort("line", maintain_order=True).group_by("file", maintain_order=True)
        for row in firsts.agg(pl.all().first(), occurrences=pl.len()).iter_rows(named=True):
            code, key, message = _describe(error, row)
            yield Failure(row["file"], key, Problem(code, message, row["line"], row["occurrences"]))


def _describe(error: SchemaError, row: dict[str, Any]) -> tuple[FindingCode, str | None, str]:
    if isinstance(column := error.schema, pa.Column):
        value = row[str(column.name)]
        found = "missing" if value is None else f"{value!r:.60}"
        return FindingCode.INVALID_FIELD, column.title, f"{column.title} is {found}, expected {column.description}"
    shown = {name: int(cell) if isinstance(cell, float) and cell.is_integer() else cell for name, cell in row.items()}
    return error.check.title, error.check.statistics["key"], error.check.description.format(**shown)
