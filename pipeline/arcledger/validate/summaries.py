"""Summing up a batch of steps, once, so that a rebuild need not look at them again."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl
from polars import col
from xxhash import xxh32_digest

from arcledger.read.step_shapes import Aside
from arcledger.validate.contents import Session
from arcledger_schemas.domain import RESET, UNDO

_MOST_LOST = 1_000_000  # Enough to leave a level no score to speak of, and small enough to be added up.
_PLAYED = ~col("is_ignored")
_IS_RESET = col("action").eq_missing(RESET)
# Action numbers say how many lines are missing, but not where a level ended among them.
_IS_COUNTABLE = col("number").is_not_null() & (col("levels_completed") == col("levels_before"))
_LACKS_ITS_START = col("is_opening") & ~_IS_RESET & (col("levels_completed") > 0)
_SKIPPED = (col("number") - col("number_before").clip(0) - 1).clip(0)
_HAS_GAP = (col("follows_gap") & (_SKIPPED.fill_null(1) > 0)) | _LACKS_ITS_START


def sum_up_stretches(rows: pl.DataFrame) -> pl.DataFrame:
    """One row for each attempt on each level, with the columns of `Stretch` and `file` for its hash."""

    def total(name: str) -> pl.Expr:
        return pl.when(col(name).count() > 0).then(col(name).sum()).alias(name)

    key = col("file", "attempt", "level")
    flagged = rows.with_columns(
        stretch=pl.any_horizontal(key.ne_missing(key.shift())).cum_sum().set_sorted(),
        played=_PLAYED,
        undos=_PLAYED & col("action").eq_missing(UNDO),
        game_overs=_PLAYED & col("state").eq_missing("GAME_OVER"),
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
            col("played", "undos", "game_overs", "no_effect_actions", "revisit_actions").sum().cast(pl.Int32),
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


def sum_up_sessions(
    rows: pl.DataFrame, stretches: pl.DataFrame, asides: Sequence[tuple[int, int, Aside]]
) -> dict[int, list[Session]]:
    summed = stretches.group_by("file", "guid", maintain_order=True).agg(
        col("first_line").first(),
        actions=col("played").sum() - col("is_reset").first(),
        started_at=col("started_at").min().dt.epoch("us"),
        ended_at=col("ended_at").max().dt.epoch("us"),
        opens_with_reset=col("is_reset").first(),
        first_levels=col("levels_after").first(),
        last_levels=col("levels_completed").last(),
        ends_in_a_win=col("state").last().eq_missing("WIN"),
    )
    traces = _traces(rows.filter(col("play").is_null()), asides) if rows["play"].null_count() else {}
    thinkers = {file for file, _, aside in asides if aside.thought}
    sessions: dict[int, list[Session]] = defaultdict(list)
    for facts in summed.iter_rows(named=True):
        file = facts.pop("file")
        is_distinctive = file in thinkers or facts["started_at"] is not None
        sessions[file].append(Session(**facts, trace=traces.get(file, b""), is_distinctive=is_distinctive))
    return sessions


def _traces(rows: pl.DataFrame, asides: Sequence[tuple[int, int, Aside]]) -> dict[int, bytes]:
    # As text, because polars' own hashes change with its version, and summaries are shared among teammates.
    fields = col("timestamp", "action", "x", "y", "state", "levels_completed", "frame_hash", "reasoning")
    texts = rows.select("file", "line", text=pl.concat_str(fields, separator=" ", ignore_nulls=True)).rows()
    files = set(rows["file"].unique())
    texts += [(file, line, aside.thought) for file, line, aside in asides if aside.thought and file in files]
    traces: dict[int, bytearray] = defaultdict(bytearray)
    for file, _, text in sorted(texts):
        traces[file] += xxh32_digest(text.encode())
    return {file: bytes(trace) for file, trace in traces.items()}
