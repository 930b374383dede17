"""The tables that validation hands to the SQL, and making their rows."""

from collections.abc import Iterable, Sequence
from itertools import batched
from typing import Any

import msgspec
import polars as pl

from arcledger.read.inputs import Input
from arcledger.replay.verdicts import Verdict
from arcledger.runtime.problems import Problem
from arcledger_schemas import validated
from arcledger_schemas.metadata import MetadataFile
from arcledger_schemas.rules import Rows
from arcledger_schemas.tables.recordings import Cards, Pulls

MODELS: dict[str, type[Rows]] = {
    "files": validated.File,
    "plays": validated.Play,
    "entries": validated.Entry,
    "card_runs": validated.PlacedCardRun,
    "card_files": Cards,
    "evaluations": validated.Evaluation,
    "metadata": MetadataFile,
    "catalogue": validated.PublishedGame,
    "pulls": Pulls,
    "problems": validated.FileProblem,
    "verified": validated.Verification,
}

_ROWS_AT_ONCE = 1_000  # As Python objects they take several times the memory.


def rows_of(name: str, rows: Iterable[Sequence[Any] | dict[str, Any]]) -> pl.DataFrame:
    schema = MODELS[name].polars_schema()
    parts = [pl.DataFrame(list(part), schema, orient="row") for part in batched(rows, _ROWS_AT_ONCE)]
    return pl.concat(parts or [schema.to_frame()], rechunk=True)


def problem_rows(problems: Iterable[tuple[Input, Problem]]) -> pl.DataFrame:
    return rows_of("problems", ((item.source, item.path, *msgspec.structs.astuple(each)) for item, each in problems))


def verdict_rows(verdicts: Iterable[tuple[Input, Verdict]]) -> pl.DataFrame:
    def doubt_of(verdict: Verdict) -> tuple[Any, ...]:
        return msgspec.structs.astuple(verdict.doubt) if verdict.doubt else (None,) * 3

    return rows_of("verified", ((item.source, item.path, each.is_verified, *doubt_of(each)) for item, each in verdicts))
