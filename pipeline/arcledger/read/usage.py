"""Giving each step the thought that led to it, and the tokens that this took."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

import polars as pl
from polars import col

from arcledger.formats.step_shapes import Aside
from arcledger.read.texts import BREAK, Texts
from arcledger_schemas.domain import RESET

_TOKENS = ("input_tokens", "output_tokens", "total_tokens")
_FOUND = pl.Schema({"thought": pl.String, **dict.fromkeys(_TOKENS, pl.Int64), "cost_usd": pl.Float64})
_MARKS = dict.fromkeys(("is_itemised", "is_metered"), pl.Boolean)
_TURNS = pl.Schema({"file": pl.Int32, "turn": pl.Int32, "said_in_turn": pl.String})
_UNTIED = pl.Schema({"file": pl.Int32, "line": pl.Int32, "said": pl.String, "used": pl.Int64})
_FINALS = pl.Schema({"file": pl.Int32, "line": pl.Int32, "final_thought": pl.String})
_ALL_SAID = pl.when(col("said").count() > 0).then(col("said").str.join(BREAK)).alias("said")
_ALL_USED = pl.when(col("used").count() > 0).then(col("used").sum()).alias("used")


def with_thoughts(rows: pl.DataFrame, asides: Sequence[tuple[int, int, Aside]], texts: Texts) -> pl.DataFrame:
    """`rows` are ordered by play, and have `turn`. Each aside comes with its file and line. All texts are keys."""
    reasonings = rows["reasoning"].drop_nulls().unique()
    if reasonings.is_empty():
        rows = rows.with_columns(pl.lit(None, dtype).alias(name) for name, dtype in _FOUND.items())
    else:
        found = pl.DataFrame([texts.reasonings[key] for key in reasonings], {**_FOUND, **_MARKS}, orient="row")
        rows = rows.join(found.with_columns(reasonings), on="reasoning", how="left", maintain_order="left")
        # One call that led to several actions is repeated on each of them. But the benchmarking harness, which
        # records no opening RESET, makes a call for every action, and two of its replies can be equal.
        lacks_opening = col("action").first().over("file").ne_missing(RESET)
        is_harness = col("is_itemised") | (col("is_metered") & lacks_opening)
        is_new_call = col("is_opening") | is_harness | col("reasoning").ne_missing(col("reasoning").shift())
        rows = rows.with_columns(pl.when(is_new_call).then(col(*_TOKENS, "cost_usd")))
    rows = _with_asides(rows, asides) if asides else rows.with_columns(final_thought=pl.lit(None, pl.String))
    rows = rows.with_columns(text_bytes=texts.bytes_of(rows["thought"]) + texts.bytes_of(rows["reasoning"]))
    if rows["thought"].null_count() == len(rows):
        return rows.with_columns(thought_line=pl.lit(None, pl.Int32))
    is_new = col("is_opening") | col("thought").ne_missing(col("thought").shift())
    return rows.with_columns(
        thought_line=pl.when(col("thought").is_not_null()).then(pl.when(is_new).then("line").forward_fill())
    )


def _with_asides(rows: pl.DataFrame, asides: Sequence[tuple[int, int, Aside]]) -> pl.DataFrame:
    firsts: dict[tuple[int, Aside], int] = {}  # A line may have been written twice.
    for file, line, aside in sorted(asides, key=lambda each: each[:2]):
        firsts.setdefault((file, aside), line)
    acted = dict(rows.drop_nulls("turn").group_by("file").agg(col("turn").unique().sort()).iter_rows())
    last_lines = dict(rows.group_by("file").agg(pl.max("line")).iter_rows())
    turns, afterwards, untied = defaultdict(list), defaultdict(list), []
    worded = {(file, aside.turn) for file, aside in firsts if aside.thought}
    for (file, aside), line in firsts.items():
        if aside.turn is None:
            untied.append((file, line, aside.thought, aside.tokens))
        thought = aside.thought if (file, aside.turn) in worded else aside.tool_calls
        if thought is None:
            continue
        # A turn that led to no action goes with the next that did.
        own = acted.get(file, [])
        if aside.turn is not None and (place := bisect_left(own, aside.turn)) < len(own):
            turns[file, own[place]].append(thought)
        elif file in last_lines and (aside.turn is not None or line > last_lines[file]):
            afterwards[file].append(thought)
    finals = [(file, last_lines[file], BREAK.join(said)) for file, said in afterwards.items()]
    rows = rows.join(
        pl.DataFrame(finals, _FINALS, orient="row"), on=["file", "line"], how="left", maintain_order="left"
    )
    in_turns = pl.DataFrame([(*turn, BREAK.join(said)) for turn, said in turns.items()], _TURNS, orient="row")
    rows = rows.join(in_turns, on=["file", "turn"], how="left", maintain_order="left")

    # Usage belongs to the next step. What follows the last step still counts, and goes on that one.
    steps = rows.select("file", step="line").sort("file", "step")
    by_step = (
        pl.DataFrame(untied, _UNTIED, orient="row")
        .join_asof(steps, left_on="line", right_on="step", by="file", strategy="forward", check_sortedness=False)
        .join(steps.group_by("file").agg(last=pl.max("step")), on="file", maintain_order="left")
        .with_columns(said=pl.when(col("step").is_not_null()).then("said"), line=pl.coalesce("step", "last"))
        .group_by("file", "line")
        .agg(_ALL_SAID, _ALL_USED)
    )
    return rows.join(by_step, on=["file", "line"], how="left", maintain_order="left").with_columns(
        thought=pl.coalesce("said_in_turn", "said", "thought"), total_tokens=pl.coalesce("used", "total_tokens")
    )
