"""The counting rules, as far as a recording's own lines decide them.

They say which steps were played, which level each is charged to, where an attempt begins, and where lines are missing.
Whether a RESET begins a run can depend on a card, so `tables/sql/counting/` decides that and adds up the runs.
"""

import polars as pl
from polars import col

from arcledger_schemas.domain import END_STATES, RESET, UNDO

_IS_RESET = col("action").eq_missing(RESET)
_HAS_ENDED = col("state").is_in(END_STATES).fill_null(False)
_LOOKS_UNPLAYED = _HAS_ENDED & (col("win_levels").eq_missing(0) | col("grids").eq_missing(0))
_SKIPS_A_NUMBER = (col("number") != col("number_before") + 1) & (col("number") != 0)
_SKIPS_A_STATE = ~_IS_RESET & ~col("has_lost_actions") & (col("is_ignored") != col("state_before").is_in(END_STATES))
_MOST_LOST = 1_000_000  # Enough to leave a level no score to speak of, and small enough to be added up.
_PLAYED = ~col("is_ignored")
# Action numbers say how many lines are missing, but not where a level ended among them.
_IS_COUNTABLE = col("number").is_not_null() & (col("levels_completed") == col("levels_before"))
_LACKS_ITS_START = col("is_opening") & ~_IS_RESET & (col("levels_completed") > 0)
_SKIPPED = (col("number") - col("number_before").clip(0) - 1).clip(0)
_HAS_GAP = (col("follows_gap") & (_SKIPPED.fill_null(1) > 0)) | _LACKS_ITS_START


def describe_files(rows: pl.DataFrame, files_with_cards: list[int]) -> pl.DataFrame:
    """One row a file, with the facts that hold for all of its steps."""
    played = ~_LOOKS_UNPLAYED
    # A writer that loses actions writes an empty RESET for each. Real RESETs never win a level or lose the game.
    is_blank_action = ~col("is_action_named").any() & col("action_game_id").is_null().all() & ~col("says_score").any()
    is_several = (pl.len() > 1) | ~col("file").first().is_in(files_with_cards)
    has_progress = ((col("levels_completed") > 0) | _HAS_ENDED).any()
    has_states = col("state").is_not_null().any()
    return rows.group_by("file").agg(
        steps=pl.len(),
        first_line=col("line").first(),
        first_action=col("action").first(),
        file_game_id=col("game_id").filter(played).drop_nulls().first(),
        played_game_id=col("action_game_id").drop_nulls().first(),
        file_win_levels=col("win_levels").filter(played).drop_nulls().first(),
        most_levels=col("levels_completed").max(),
        has_win=(col("state") == "WIN").any(),
        has_outcomes=col("levels_completed").is_not_null().any() | (has_states & col("guid").is_not_null().any()),
        has_states=has_states,
        has_timestamps=col("timestamp").is_not_null().any(),
        has_frames=(col("grids") > 0).any(),
        has_reset_flags=col("full_reset").any(),
        has_named_actions=col("is_action_named").any(),
        says_score=col("says_score").any(),
        has_lost_actions=_IS_RESET.all()
        & has_states
        & ~col("full_reset").all()
        & ((is_blank_action & is_several) | (has_progress & (pl.len() > 1))),
    )


def sequence_steps(rows: pl.DataFrame, files: pl.DataFrame) -> pl.DataFrame:
    """Orders the rows by play, which is one guid in one file, and adds what went before each."""

    def before(name: str) -> pl.Expr:
        return pl.when(~col("is_opening")).then(col(name).shift())

    facts = col("file_game_id", "file_win_levels", "^has_(outcomes|states|timestamps|reset_flags|lost_actions)$")
    starts_over = col("full_reset") | (col("levels_completed") < col("levels_before")) | (col("state_before") == "WIN")
    rows = rows.join(files.select("file", facts), on="file", how="left", maintain_order="left").with_columns(
        play=col("guid").forward_fill().backward_fill().over("file") if rows["guid"].null_count() else col("guid")
    )
    is_opening = col("file").ne_missing(col("file").shift()) | col("play").ne_missing(col("play").shift())
    if rows.select(is_opening.sum()).item() > len(files):
        rows = rows.sort("file", "play", "line")
    return (
        rows.lazy()
        .with_columns(is_opening=is_opening)
        .with_columns(
            state_before=before("state"),
            number_before=before("number").fill_null(-1),
            timestamp_before=before("timestamp"),
            play_has_frames=col("grids").is_not_null().any().over(col("is_opening").cum_sum()),
            needs_game_id=col("has_timestamps") | col("play").is_not_null(),
        )
        .with_columns(
            is_ignored=(~_IS_RESET | col("has_lost_actions"))
            & (
                _LOOKS_UNPLAYED | (_HAS_ENDED & (col("state_before") == col("state")) & ~col("has_lost_actions"))
            ).fill_null(False)
            & (col("levels_completed").is_not_null() | col("state_before").is_not_null())
        )
        # The toolkit writes 0 levels on an ignored action, so the real count is carried over it.
        .with_columns(
            levels_completed=pl.when(col("is_ignored") & ~col("is_opening"))
            .then(pl.when(~col("is_ignored") | col("is_opening")).then("levels_completed").forward_fill())
            .otherwise("levels_completed")
        )
        .with_columns(levels_before=before("levels_completed").fill_null(0))
        .with_columns(action=pl.when(~col("has_lost_actions") | (starts_over & ~col("is_ignored"))).then("action"))
        .with_columns(follows_gap=pl.coalesce(_SKIPS_A_NUMBER, _SKIPS_A_STATE, False))
        .with_columns(begins_level=_IS_RESET | (col("levels_completed") > col("levels_before")))
        .with_columns(
            is_at_level_start=before("begins_level").fill_null(True),
            attempt=pl.when(_IS_RESET | col("is_opening")).then("line").forward_fill(),
            level=pl.when(_IS_RESET)
            .then(col("levels_completed") + 1)
            .when(col("is_ignored") & (col("state") == "WIN"))
            .then("levels_completed")
            .when("has_outcomes")
            .then(col("levels_before") + 1),
        )
        .drop("begins_level", "is_action_named", "says_score", "action_game_id")
        .collect()
    )


def sum_up_stretches(rows: pl.DataFrame) -> pl.DataFrame:
    """One row for each attempt on each level, with the columns of `Stretch` and `file` for its hash."""

    def total(name: str) -> pl.Expr:
        return pl.when(col(name).count() > 0).then(col(name).sum()).alias(name)

    key = col("file", "attempt", "level")
    flagged = rows.with_columns(
        stretch=pl.any_horizontal(key.ne_missing(key.shift())).cum_sum().set_sorted(),
        played=_PLAYED,
        undos=_PLAYED & col("action").eq_missing(UNDO),
        game_overs=pl.when("has_states").then(_PLAYED & col("state").eq_missing("GAME_OVER")),
        no_effect_actions=col("effect").eq_missing("none"),
        revisit_actions=col("effect").eq_missing("revisit"),
        is_reset=_IS_RESET,
        lost_actions=pl.when(_HAS_GAP & _IS_COUNTABLE).then(_SKIPPED).otherwise(0),
        gap_reach=pl.when(_HAS_GAP & ~_IS_COUNTABLE).then(col("levels_completed") + 1),
    )
    return (
        flagged.group_by("stretch", maintain_order=True)
        .agg(
            key.first(),
            col("is_opening", "is_reset", "full_reset", "is_at_level_start", "levels_before", "state_before").first(),
            total("game_overs").cast(pl.Int32),
            col("played", "undos", "no_effect_actions", "revisit_actions").sum().cast(pl.Int32),
            col("lost_actions").cast(pl.Int64).sum().clip(0, _MOST_LOST).cast(pl.Int32),
            col("gap_reach").max(),
            col("text_bytes").sum(),
            total("total_tokens"),
            total("cost_usd"),
            guid=col("play").first(),
            first_line=col("line").first(),
            last_line=col("line").last(),
            started_at=col("timestamp").min(),
            ended_at=col("timestamp").max(),
            has_boards=col("board_hash").count() > 0,
            levels_completed=col("levels_completed").max(),
            levels_after=col("levels_completed").first(),
            state=col("state").last(),
            final_thought=col("final_thought").last(),
        )
        .drop("stretch")
    )
