"""The runs on an official card."""

import polars as pl
from polars import col

from arcledger_schemas.codes import FindingCode
from arcledger_schemas.domain import MAX_LEVELS, STATES
from arcledger_schemas.rules import Rows, column, counts, field, optional, rule


class CardRun(Rows):
    """A run, as a card states it."""

    game_id: str = field("game_id", "the id of the game on the card")
    state: str = field("state", "one of " + ", ".join(STATES), isin=STATES, nullable=True)
    levels_completed: pl.Int32 = field(
        "levels_completed", f"a count up to {MAX_LEVELS}", in_range=(0, MAX_LEVELS), nullable=True
    )
    actions: pl.Int32 = field("actions", "a count", ge=0)
    resets: pl.Int32 = field("resets", "a count", ge=0, nullable=True)
    guid: str = optional("Its session.")
    level_actions: pl.List = counts("The actions of each level.")
    score: float = optional("The official score.")
    baseline_actions: pl.List = counts("The baseline that the card was scored against.")
    is_competition: bool = optional("Whether the card is from competition mode.")
    line: pl.Int32 = optional("Where it stands in its file.")
    file: pl.Int32 = column("The file's number.")

    score_is_a_number = rule(
        FindingCode.INVALID_FIELD,
        col("score").is_finite(),
        "score is {score} for {game_id}, expected a number",
        key="score",
    )
    level_actions_are_counts = rule(
        FindingCode.INVALID_FIELD,
        (col("level_actions").list.min() >= 0) & (col("level_actions").list.len() >= col("levels_completed")),
        "the actions by level of {game_id} are {level_actions!s:.120}, "
        "expected a count for each of its {levels_completed} completed levels",
        key="level_actions",
    )
