"""Checking the runs on official cards."""

from collections.abc import Iterator

import msgspec
import polars as pl

from arcledger.read.cards import CardRun
from arcledger.validate.schemas import Failure, failures
from arcledger_schemas import cards

CARD_COLUMNS = pl.Schema(
    {
        "game_id": pl.String(),
        "guid": pl.String(),
        "state": pl.String(),
        "levels_completed": pl.Int32(),
        "actions": pl.Int32(),
        "resets": pl.Int32(),
        "level_actions": pl.List(pl.Int32),
        "score": pl.Float64(),
        "baseline_actions": pl.List(pl.Int32),
        "card_id": pl.String(),
        "is_competition": pl.Boolean(),
        "line": pl.Int32(),
    }
)


def card_failures(runs_by_file: dict[int, list[CardRun]]) -> Iterator[Failure]:
    rows = [(file, *msgspec.structs.astuple(run)) for file, runs in runs_by_file.items() for run in runs]
    return failures(cards.CardRun, pl.DataFrame(rows, {"file": pl.Int32(), **CARD_COLUMNS}, orient="row"))
