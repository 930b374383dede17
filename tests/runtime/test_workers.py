"""Sharing the reading out."""

from arcledger.formats.inputs import Input
from arcledger.runtime.workers import Compute
from arcledger.sources import jobs


def test_one_large_file_and_many_small_ones_use_every_worker():
    def plan(count, size):
        return jobs.plan_jobs([Input("recording", "", "", "", size)] * count, Compute(4))

    assert [(part.stripe, part.stripes) for (part,) in plan(1, 10**9)] == [(0, 4), (1, 4), (2, 4), (3, 4)]
    assert 4 <= len(plan(10_000, 5_000)) <= 100
