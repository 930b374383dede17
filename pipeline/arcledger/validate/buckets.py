"""Dividing recordings by their hashes into buckets, each of which is rewritten whole, and the files that hold one."""

import hashlib
from bisect import bisect_left
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import polars as pl
from xxhash import xxh3_64

LINES = ".lines.parquet"

_FEWEST_BUCKETS = 32  # No more, since every file costs DVC time on each run.
_NAMES = 16**6
_MOST_STEPS = 200_000
_ROW_GROUP_ROWS = 122_880
_ROW_GROUP_TEXT_BYTES = 4 * 2**20


class ShardFiles(NamedTuple):
    lines: Path
    stretches: Path
    summary: Path


def files_of(lines: Path) -> ShardFiles:
    stem = lines.name.removesuffix(LINES)
    return ShardFiles(lines, lines.with_name(f"{stem}.stretches.parquet"), lines.with_name(f"{stem}.summary"))


def divide(steps_of: Mapping[str, int]) -> dict[str, list[str]]:
    """The hashes in each bucket, in order. A bucket is named by the lowest hash that it could hold.

    One that grows too large for memory is halved, which leaves the others as they are.
    """
    hashes = sorted(steps_of)
    steps_before = [0, *accumulate(map(steps_of.__getitem__, hashes))]

    def buckets(lowest: int, width: int, start: int, end: int) -> dict[str, list[str]]:
        is_too_large = width > 1 and end - start > 1 and steps_before[end] - steps_before[start] > _MOST_STEPS
        if not is_too_large and width <= _NAMES // _FEWEST_BUCKETS:
            return {f"{lowest:06x}": hashes[start:end]} if start < end else {}
        half = width // 2
        middle = bisect_left(hashes, f"{lowest + half:06x}", start, end)
        return buckets(lowest, half, start, middle) | buckets(lowest + half, half, middle, end)

    return buckets(0, _NAMES, 0, len(hashes))


def row_group_for(stretches: pl.DataFrame) -> int:
    """Whoever reads the steps holds a few row groups at a time, with all of their thoughts.

    The mean is weighted by text, so that many steps without thoughts cannot hide those that have them.
    """
    text, steps = pl.col("text_bytes").cast(pl.Float64), pl.col("played").clip(1)
    text_a_step = stretches.select((text * text / steps).sum() / text.sum().clip(1)).item()
    return max(1, min(_ROW_GROUP_ROWS, _ROW_GROUP_TEXT_BYTES // max(1, round(text_a_step))))


def digest_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, xxh3_64).hexdigest()
