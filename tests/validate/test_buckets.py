"""Buckets stay small, and a change leaves most of them alone."""

import hashlib

import polars as pl
import pytest

from arcledger.validate.shards import divide, row_group_for

HASHES = [hashlib.sha256(str(number).encode()).hexdigest() for number in range(3_000)]


@pytest.mark.parametrize("steps", [1, 2_000, 7_000, 500_000])
def test_each_recording_is_in_the_last_bucket_whose_name_is_below_its_hash(steps):
    buckets = divide(dict.fromkeys(HASHES, steps))
    assert [sha256 for members in buckets.values() for sha256 in members] == sorted(HASHES)
    for (name, members), following in zip(buckets.items(), [*buckets, "g"][1:], strict=True):
        assert name <= members[0] <= members[-1] < following


def test_a_large_ledger_has_more_buckets_and_not_larger_ones():
    assert len(divide(dict.fromkeys(HASHES, 700))) == 32
    assert max(map(len, divide(dict.fromkeys(HASHES, 7_000)).values())) * 7_000 <= 200_000


def test_a_bucket_that_is_halved_leaves_the_others_alone():
    steps_of = dict.fromkeys(HASHES, 700)
    before, after = divide(steps_of), divide(steps_of | {"f" * 64: 150_000})
    assert len(after) > len(before)
    assert [name for name in before if before[name] != after[name]] == ["f80000"]


def test_steps_without_thoughts_do_not_widen_the_row_groups_of_those_with_them():
    thinking = pl.DataFrame({"played": [1_000], "text_bytes": [2**14 * 1_000]})
    silent = pl.DataFrame({"played": [1_000_000], "text_bytes": [0]})
    assert row_group_for(pl.concat([thinking, silent])) == row_group_for(thinking) == 256 < row_group_for(silent)
