"""Buckets stay small, and a recording is found again from the names of their files."""

import hashlib
from pathlib import Path

import pytest

from arcledger.validate.buckets import by_file, divide

HASHES = [hashlib.sha256(str(number).encode()).hexdigest() for number in range(3_000)]


@pytest.mark.parametrize("steps", [1, 2_000, 7_000, 500_000])
def test_each_recording_is_found_in_its_bucket(steps):
    buckets = divide(dict.fromkeys(HASHES, steps))
    files = {Path(f"{name}-0123.parquet"): members for name, members in buckets.items()}
    assert [sha256 for members in buckets.values() for sha256 in members] == sorted(HASHES)
    assert by_file(HASHES, reversed(files)) == files


def test_a_large_ledger_has_more_buckets_and_not_larger_ones():
    assert len(divide(dict.fromkeys(HASHES, 700))) == 32
    assert max(map(len, divide(dict.fromkeys(HASHES, 7_000)).values())) * 7_000 <= 200_000


def test_a_bucket_that_is_halved_leaves_the_others_alone():
    steps_of = dict.fromkeys(HASHES, 700)
    before, after = divide(steps_of), divide(steps_of | {"f" * 64: 150_000})
    assert len(after) > len(before)
    assert [name for name in before if before[name] != after[name]] == ["f80"]
