"""Lines that were written twice.

Two honest actions can give the same line if the clock is coarse, as it is on Windows. So a repeat is dropped only
where the file's own clock proves it: action numbers or microseconds, of which no two different steps share one.
"""

import polars as pl
from polars import col

from arcledger.runtime.problems import Problem
from arcledger_schemas.codes import FindingCode

_CONTENT = ("guid", "state", "levels_completed", "action", "x", "y", "full_reset", "frame_hash", "reasoning")
_TICK = pl.coalesce(col("number").cast(pl.Int64), col("timestamp").dt.epoch("us"))


def drop_repeats(rows: pl.DataFrame) -> tuple[pl.DataFrame, dict[int, Problem]]:
    """The rows that count, and the problem of each file that repeats a line."""
    stalls = (col("file") == col("file").shift()) & (_TICK.shift() >= _TICK)
    suspects = rows.filter(stalls)["file"].unique()
    if suspects.is_empty():
        return rows, {}
    repeats = (
        rows.filter(col("file").is_in(suspects.implode()), _TICK.is_not_null())
        .with_columns(
            is_repeat=~pl.struct("file", _TICK.alias("tick"), *_CONTENT).is_first_distinct(),
            is_tie=~pl.struct("file", _TICK.alias("tick"), "guid").is_first_distinct(),
            is_fine=col("number").is_not_null() | (_TICK % 1000 != 0),
        )
        .filter(~(col("is_tie") & ~col("is_repeat")).any().over("file"))
        .with_columns(col("is_fine").any().over("file"))
        .filter("is_repeat")
    )
    problems = {}
    for file, line, count, is_fine in (
        repeats.group_by("file").agg(pl.min("line"), pl.len(), pl.first("is_fine")).rows()
    ):
        outcome = "it is counted once" if is_fine else "the clock is too coarse to prove it, so both count"
        problems[file] = Problem(
            FindingCode.LINE_REPEATED, f"the line is there twice, expected it once; {outcome}", line, count
        )
    return rows.join(repeats.filter("is_fine"), on=["file", "line"], how="anti", maintain_order="left"), problems
