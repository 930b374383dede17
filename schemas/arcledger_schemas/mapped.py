"""The rows that a mapping returns. Its values are taken as text, whatever their type."""

from typing import Any

import polars as pl
from polars import col

from arcledger_schemas.codes import FindingCode
from arcledger_schemas.domain import ACTIONS, CLICK, STATES
from arcledger_schemas.rules import Rows, column, field, optional, rule

_ACTIONS = "RESET, ACTION1 to ACTION7, or 0 to 7"
_COUNT = r"\d{1,9}(\.0*)?"


def _number(key: str) -> Any:
    return field(key, "a number", str_matches=r"^-?\d{1,12}(\.\d*)?([eE]-\d+)?$", nullable=True)


class MappedRow(Rows):
    file: pl.Int32 = column("The number of its play.")
    line: pl.Int32 = column("Its place in the play, from 1.")
    game: str = field("game", "a game such as ls20 or ls20-9607627b", str_matches=r"^[^\s/\\]{1,100}$")
    play: str = optional("Tells a game's plays apart.")
    scorecard: str = optional("The evaluation that it belongs to.")
    agent: str = optional("As a card would name it.")
    model: str = optional("The same.")
    commit: str = field("commit", "the hash of a commit", str_matches="^[0-9a-f]{4,64}$", nullable=True)
    total_tokens: str = _number("total_tokens")
    cost_usd: str = _number("cost_usd")


class MappedAction(MappedRow):
    """An action."""

    step: str = optional("Counts the actions of its play.")
    action: str = field("action", _ACTIONS, isin=ACTIONS, nullable=True)
    x: str = _number("x")
    y: str = _number("y")
    state: str = field("state", "one of " + ", ".join(STATES), isin=STATES, nullable=True)
    levels_completed: str = field("levels_completed", "a count", str_matches=f"^{_COUNT}$", nullable=True)
    thought: str = optional("As plain text.")
    timestamp: str = optional("ISO 8601, or a number since 1970.")
    parts: pl.List = optional("The step's numbers: one, or those of a tuple.", dtype_kwargs={"inner": pl.Float64})
    is_empty: bool = column("Whether it is its play's only row, and has neither step nor action.")
    has_positions: bool = column("Whether the query returns the columns x and y.")

    has_a_step = rule(
        FindingCode.INVALID_ROW, col("step").is_not_null() | col("is_empty"), "step is missing, expected a number"
    )
    has_an_action = rule(
        FindingCode.INVALID_ROW,
        col("action").is_not_null() | col("is_empty"),
        f"action is missing, expected {_ACTIONS}",
    )
    click_can_be_played = rule(
        FindingCode.INVALID_ROW,
        (col("action") != CLICK) | col("levels_completed").is_not_null() | col("has_positions"),
        f"{CLICK} has no position, expected the columns x and y",
    )


class MappedSummary(MappedRow):
    """A play's summary."""

    mark: str = column("A hash of the row, by which its file is found.")
    level_actions: str = field(
        "level_actions", "a list of counts such as [11, 12]", str_matches=rf"^\[\s*({_COUNT}(\s*,\s*{_COUNT})*)?\s*\]$"
    )
    levels_completed: str = field("levels_completed", "a count", str_matches=f"^{_COUNT}$")
    actions: str = field("actions", "the count of all of the play's actions", str_matches=f"^{_COUNT}$", nullable=True)

    total_covers_the_levels = rule(
        FindingCode.INVALID_ROW,
        col("actions").cast(pl.Float64, strict=False)
        >= col("level_actions").str.extract_all(_COUNT).cast(pl.List(pl.Float64), strict=False).list.sum(),
        "actions is {actions}, expected at least the sum of {level_actions}",
    )
