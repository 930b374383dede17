"""Sharing the reading out."""

import multiprocessing

from arcledger.read import jobs
from arcledger.read.inputs import Input
from arcledger.runtime.workers import Compute, run_jobs, workers_started


def test_one_large_file_and_many_small_ones_use_every_worker():
    def plan(count, size):
        return jobs.plan_jobs([Input("recording", "", "", "", size)] * count, Compute(4))

    assert [(part.stripe, part.stripes) for (part,) in plan(1, 10**9)] == [(0, 4), (1, 4), (2, 4), (3, 4)]
    assert 4 <= len(plan(10_000, 5_000)) <= 100


def test_the_first_jobs_go_to_the_workers_that_were_started_early_and_none_outlives_its_block():
    def have_imported():
        results = []
        run_jobs(eval, ["'colorsys' in __import__('sys').modules"] * 4, results.append, Compute(2), "")
        return any(results)

    with workers_started(Compute(2), 4, "colorsys"):
        assert [have_imported(), have_imported()] == [True, False]
    with workers_started(Compute(2), 4, "colorsys"):
        assert len(multiprocessing.active_children()) == 2
    assert (multiprocessing.active_children(), have_imported()) == ([], False)
