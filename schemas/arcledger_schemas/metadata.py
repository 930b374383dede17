"""A game's `metadata.json`."""

import pandera.polars as pa
import polars as pl
from polars import col

from arcledger_schemas.domain import MAX_LEVELS
from arcledger_schemas.rules import field, rule


class Metadata(pa.DataFrameModel):
    """Only `game_id` is required. Other keys than these are allowed and passed over."""

    game_id: str = field("game_id", "an id such as ls20-9607627b", str_matches=r"^[^\s/\\-][^\s/\\]*$")
    title: str = field("title", "text", nullable=True)
    tags: pl.List = field("tags", "a list of text", dtype_kwargs={"inner": pl.String})
    baseline_actions: pl.List = field("baseline_actions", "a list of counts", dtype_kwargs={"inner": pl.Int32})

    baselines_are_positive = rule(
        "invalid-field",
        (col("baseline_actions").list.min() >= 1) & (col("baseline_actions").list.len() <= MAX_LEVELS),
        f"baseline_actions is {{baseline_actions!s:.120}}, expected up to {MAX_LEVELS} counts of at least 1",
        key="baseline_actions",
    )
    date_parses = rule(
        "invalid-field",
        col("date_text").is_null() | col("date_downloaded").is_not_null(),
        "date_downloaded is {date_text!r:.60}, expected an ISO 8601 date",
        key="date_downloaded",
    )
    folder_agrees = rule(
        "version-mismatch",
        col("folder_game_id") == col("game_id"),
        "game_id is {game_id}, expected {folder_game_id} as its folder says; "
        "the toolkit writes the newest metadata beside old code when it is asked for an old version",
        key="game_id",
    )
