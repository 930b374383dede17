"""Dividing recordings by their hashes into buckets, each of which is rewritten whole and must fit in memory."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path

_FEWEST_BITS = 5  # 32 buckets, since every file costs DVC time on each run.
_MOST_BITS = 12
_MOST_STEPS = 200_000


def divide(steps_of: Mapping[str, int], bits: int = _FEWEST_BITS) -> dict[str, list[str]]:
    """The hashes in each bucket, in order. A bucket is named by the lowest hash that it could hold.

    One that grows too large is halved, which leaves the others as they are.
    """
    buckets: dict[str, list[str]] = {}
    shift = _MOST_BITS - bits
    for lowest, group in groupby(sorted(steps_of), lambda sha256: int(sha256[:3], 16) >> shift << shift):
        members = {sha256: steps_of[sha256] for sha256 in group}
        if shift and sum(members.values()) > _MOST_STEPS:
            buckets |= divide(members, bits + 1)
        else:
            buckets[f"{lowest:03x}"] = list(members)
    return buckets


def by_file(hashes: Iterable[str], published: Iterable[Path]) -> dict[Path, list[str]]:
    """The hashes, in order, under the published file that holds each. A file's name starts with its bucket's."""
    files = sorted(published)
    names = [file.name.partition("-")[0] for file in files]
    groups = groupby(sorted(hashes), lambda sha256: files[bisect_right(names, sha256) - 1])
    return {file: list(group) for file, group in groups}
