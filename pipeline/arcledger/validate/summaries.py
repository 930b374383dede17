"""Summing up each session, once, so that its copies and parts can be found without looking at its steps."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl
from polars import col
from xxhash import xxh32_digest

from arcledger.read.step_shapes import Aside
from arcledger.validate.contents import Session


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
