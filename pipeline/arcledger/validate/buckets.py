"""Dividing recordings by their hashes into buckets, each of which is rewritten whole, and the files that hold one."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import polars as pl
from xxhash import xxh3_64

LINES = ".lines.parquet"

_FEWEST_BITS = 5  # 32 buckets, since every file costs DVC time on each run.
_MOST_BITS = 24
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


def divide(steps_of: Mapping[str, int], bits: int = _FEWEST_BITS) -> dict[str, list[str]]:
    """The hashes in each bucket, in order. A bucket is named by the lowest hash that it could hold.

    One that grows too large for memory is halved, which leaves the others as they are.
    """
    buckets: dict[str, list[str]] = {}
    shift = _MOST_BITS - bits
    for lowest, group in groupby(sorted(steps_of), lambda sha256: int(sha256[:6], 16) >> shift << shift):
        members = {sha256: steps_of[sha256] for sha256 in group}
        if shift and len(members) > 1 and sum(members.values()) > _MOST_STEPS:
            buckets |= divide(members, bits + 1)
        else:
            buckets[f"{lowest:06x}"] = list(members)
    return buckets


def by_file(hashes: Iterable[str], folder: Path) -> dict[Path, list[str]]:
    """The hashes, in order, under the file of lines that holds each. A file's name starts with its bucket's."""
    files = sorted(folder.glob(f"*{LINES}"))
    names = [file.name.partition("-")[0] for file in files]
    groups = groupby(sorted(hashes), lambda sha256: bisect_right(names, sha256) - 1)
    return {files[number]: list(group) for number, group in groups}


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
