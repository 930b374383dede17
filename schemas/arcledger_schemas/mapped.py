"""The rows that a mapping returns. Its values are taken as text, whatever their type."""

from typing import Any

import polars as pl
from polars import col

from arcledger_schemas.codes import FindingCode
from arcledger_schemas.domain import ACTIONS, CLICK, STATES
from arcledger_schemas.rules import Rows, column, field, optional, rule

_COUNT = r"\d{1,9}(\.0*)?"


def _number(key: str) -> Any:
    return field(key, "a number", str_matches=r"^-?\d{1,12}(\.\d*)?([eE]-\d+)?$", nullable=True)


class MappedRow(Rows):
    file: pl.Int32 = column("The number of its play.")
    line: pl.Int32 = column("Its place in the play, from 1.")
    game: str = field("game", "a game such as ls20 or ls20-9607627b", str_matches=r"^[^\s/\\]{1,100}$")
    play: str = optional("Tells a game's plays apart.")
    scorecard: str = optional("The evaluation that it belongs to.")
    total_tokens: str = _number("total_tokens")
    cost_usd: str = _number("cost_usd")


class MappedAction(MappedRow):
    """An action."""

    step: str = field("step", "the action's place in its play")
    action: str = field("action", "RESET, ACTION1 to ACTION7, or 0 to 7", isin=ACTIONS)
    x: str = _number("x")
    y: str = _number("y")
    state: str = field("state", "one of " + ", ".join(STATES), isin=STATES, nullable=True)
    levels_completed: str = field("levels_completed", "a count", str_matches=f"^{_COUNT}$", nullable=True)
    thought: str = optional("As plain text.")
    timestamp: str = optional("ISO 8601, or a number since 1970.")
    is_ordered: bool = column("False for a step that is text and no number.")
    is_repeat: bool = column("Whether another row of the play has this step.")
    follows_gap: bool = column("Whether the steps count the actions, and the one before this is missing.")
    lacks_start: bool = column("Whether the steps count the actions, and this is the first though it is not 1.")

    step_has_an_order = rule(
        FindingCode.INVALID_ROW, col("is_ordered"), "step is {step!r:.60}, expected a number to put it in order by"
    )
    step_is_there_once = rule(
        FindingCode.INVALID_ROW,
        ~col("is_repeat"),
        "the step is there twice, expected it once; if these are two plays, return a `play` or `scorecard` column",
    )
    no_step_is_missing = rule(
        FindingCode.INVALID_ROW,
        ~col("follows_gap"),
        "the step before it is missing, expected every action; if `step` only gives an order, return `row_number()`",
    )
    play_has_its_start = rule(
        FindingCode.INVALID_ROW,
        ~col("lacks_start"),
        "the play begins here, expected step 1; if `step` only gives an order, return `row_number()`",
    )
    click_can_be_played = rule(
        FindingCode.INVALID_ROW,
        (col("action") != CLICK) | col("levels_completed").is_not_null() | (col("x") + col("y")).is_not_null(),
        f"{CLICK} has no position, expected the columns x and y",
    )


class MappedSummary(MappedRow):
    """A run's summary."""

    level_actions: str = field(
        "level_actions", "a list of counts such as [11, 12]", str_matches=rf"^\[\s*({_COUNT}(\s*,\s*{_COUNT})*)?\s*\]$"
    )
    levels_completed: str = field("levels_completed", "a count", str_matches=f"^{_COUNT}$")
