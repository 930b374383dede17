"""Summing up a batch of steps, once, so that a rebuild need not look at them again."""

from collections import defaultdict

import polars as pl
from polars import col
from xxhash import xxh3_64_intdigest

from arcledger.validate.contents import Play
from arcledger_schemas.domain import RESET, UNDO

_PLAYED = ~col("is_ignored")
_IS_RESET = col("action").eq_missing(RESET)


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
        text_bytes=pl.sum_horizontal(col("thought", "reasoning").str.len_bytes()).cast(pl.Int64),
    )
    return (
        flagged.group_by("stretch", maintain_order=True)
        .agg(
            key.first(),
            col("is_opening", "is_reset", "full_reset", "is_at_level_start", "levels_before", "state_before").first(),
            col("played", "undos", "game_overs", "no_effect_actions", "revisit_actions").sum().cast(pl.Int32),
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
        )
        .drop("stretch")
    )


def sum_up_plays(rows: pl.DataFrame, stretches: pl.DataFrame) -> dict[int, list[Play]]:
    summed = stretches.group_by("file", "guid", maintain_order=True).agg(
        col("first_line").first(),
        actions=col("played").sum() - col("is_reset").first(),
        started_at=col("started_at").min().dt.epoch("us"),
        ended_at=col("ended_at").max().dt.epoch("us"),
        opens_with_reset=col("is_reset").first(),
        opens_a_run=col("full_reset").first(),
    )
    nameless = rows.filter(col("play").is_null()) if rows["play"].null_count() else None
    openings, thoughts = ({}, {}) if nameless is None else (_openings(nameless), _first_thoughts(nameless))
    plays: dict[int, list[Play]] = defaultdict(list)
    for facts in summed.iter_rows(named=True):
        file = facts.pop("file")
        plays[file].append(Play(**facts, openings=openings.get(file, []), first_thought=thoughts.get(file)))
    return plays


def _openings(rows: pl.DataFrame) -> dict[int, list[int]]:
    # As text, because polars' own hashes change with its version, and summaries are shared among teammates.
    step = pl.concat_str(
        col("timestamp", "action", "x", "y", "state", "levels_completed"), separator=" ", ignore_nulls=True
    )
    return {
        file: [xxh3_64_intdigest("\n".join(steps[: 2**power]).encode()) for power in range(len(steps).bit_length())]
        for file, steps in rows.group_by("file").agg(step=step).iter_rows()
    }


def _first_thoughts(rows: pl.DataFrame) -> dict[int, int]:
    is_whole = col("thought_line").max().over("file") > col("line")
    firsts = rows.filter(col("line") == col("thought_line").min().over("file"), is_whole).select("file", "thought")
    return {file: xxh3_64_intdigest(thought.encode()) for file, thought in firsts.iter_rows()}
