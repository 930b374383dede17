"""The tables that validation hands to the SQL, and making their rows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import batched
from operator import attrgetter
from typing import Any

import msgspec
import polars as pl

from arcledger.formats.inputs import Input
from arcledger.replay.judgements import Judgement
from arcledger.runtime.problems import Problem
from arcledger.store.entries import StoredFile
from arcledger_schemas import validated
from arcledger_schemas.metadata import MetadataFile
from arcledger_schemas.rules import Rows
from arcledger_schemas.tables.recordings import Cards, Pulls

MODELS: dict[str, type[Rows]] = {
    "files": validated.File,
    "plays": validated.Play,
    "entries": validated.ScorecardPlay,
    "card_runs": validated.PlacedCardRun,
    "card_files": Cards,
    "evaluations": validated.Evaluation,
    "metadata": MetadataFile,
    "catalogue": validated.PublishedGame,
    "pulls": Pulls,
    "problems": validated.FileProblem,
    "verified": validated.Verification,
}

_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_ROWS_AT_ONCE = 2_000  # So few stay in the processor's cache, and as Python objects they take much memory.


def in_batches[Row](to_frame: Callable[[Sequence[Row]], pl.DataFrame], rows: Iterable[Row]) -> pl.DataFrame:
    return pl.concat([to_frame(part) for part in batched(rows, _ROWS_AT_ONCE)] or [to_frame(())], rechunk=True)


def rows_of(name: str, rows: Iterable[Sequence[Any] | dict[str, Any]]) -> pl.DataFrame:
    """Each row has its values by name, or in the model's order."""
    names = MODELS[name].polars_schema().names()

    def to_frame(part: Sequence[Sequence[Any] | dict[str, Any]]) -> pl.DataFrame:
        ordered = [list(map(row.get, names)) if isinstance(row, dict) else row for row in part]
        return from_columns(name, {column: [row[place] for row in ordered] for place, column in enumerate(names)})

    return in_batches(to_frame, rows)


def from_columns(name: str, columns: Mapping[str, Sequence[Any]]) -> pl.DataFrame:
    """A column that is left out is null."""
    nulls = [None] * len(next(iter(columns.values())))

    def series(column: str, dtype: pl.DataType) -> pl.Series:
        values = columns.get(column, nulls)
        if dtype == pl.List:  # polars would make a series of each list, at a hundred times the cost.
            texts = [None if each is None else msgspec.json.encode(each).decode() for each in values]
            return pl.Series(column, texts, pl.String).str.json_decode(dtype)
        return pl.Series(column, values, dtype)

    return pl.DataFrame([series(*each) for each in MODELS[name].polars_schema().items()])


def pull_rows(entries: Sequence[StoredFile]) -> pl.DataFrame:
    # polars takes a number several times as fast as a time with a zone.
    times = [entry.pulled_at and (entry.pulled_at - _EPOCH) // _MICROSECOND for entry in entries]
    named = {name: list(map(attrgetter(name), entries)) for name in ("kind", "source", "path", "sha256")}
    return from_columns("pulls", {"pull": range(1, len(entries) + 1), "pulled_at": times, **named})


def problem_rows(problems: Iterable[tuple[Input, Problem]]) -> pl.DataFrame:
    return rows_of("problems", ((item.source, item.path, *msgspec.structs.astuple(each)) for item, each in problems))


def judgement_rows(judgements: Iterable[tuple[Input, Judgement]]) -> pl.DataFrame:
    def doubt_of(judgement: Judgement) -> tuple[Any, ...]:
        return msgspec.structs.astuple(judgement.doubt) if judgement.doubt else (None,) * 3

    return rows_of(
        "verified", ((item.source, item.path, each.is_verified, *doubt_of(each)) for item, each in judgements)
    )
