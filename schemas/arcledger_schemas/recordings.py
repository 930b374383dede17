"""A recording as a whole: what its content says beside what its name says."""

import pandera.polars as pa
from polars import col

from arcledger_schemas.domain import RESET
from arcledger_schemas.rules import rule


class RecordingFile(pa.DataFrameModel):
    opens_with_reset = rule(
        "missing-reset",
        ~col("must_open_with_reset") | ~col("is_whole") | (col("first_action") == RESET),
        "the first action is {first_action}, expected the RESET that the toolkit writes first",
    )
    name_agrees = rule(
        "version-mismatch",
        col("named_game_id") == col("game_id"),
        "the content is of {game_id}, expected {named_game_id} as its name says",
    )
    keeps_actions = rule(
        "actions-lost",
        ~col("has_lost_actions"),
        "every action id is 0, expected the actions played; each of the {steps} steps counts as one action",
    )
    toolkit_writes_only_steps = rule(
        "actions-lost",
        ~col("must_open_with_reset") | col("other_line").is_null(),
        "line {other_line} has no step in it, expected one on every line of a toolkit recording",
    )
    has_results = rule(
        "needs-replay",
        col("has_outcomes") | (col("steps") == 0),
        "{steps} actions have no state or levels_completed, expected each action's result",
    )
