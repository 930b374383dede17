"""Sharing inputs out among workers."""

from collections.abc import Sequence
from typing import NamedTuple

from arcledger.formats.inputs import Input
from arcledger.runtime.workers import Compute, worker_count

_JOB_BYTES = 24 * 2**20
_FILE_OVERHEAD_BYTES = 2**15  # Opening a file costs about as much as reading this much of it.
_MOST_STRIPES = 8  # Each stripe unpacks the whole file, so more would not help.
_TAR_JOBS_PER_WORKER = 4  # Each job unpacks a tar from its start, so their number must not grow with its size.


class Part(NamedTuple):
    """Every `stripes`-th block of an input, from block `stripe` on."""

    number: int
    item: Input
    stripe: int = 0
    stripes: int = 1


def plan_jobs(
    items: Sequence[Input], compute: Compute, *, can_stripe: bool = True, job_bytes: int = _JOB_BYTES
) -> list[list[Part]]:
    """Small inputs share a job. One that would keep the other workers waiting is striped over several."""
    total = sum(item.size for item in items)
    workers = worker_count(compute) if total > job_bytes else 1
    tar_bytes = sum(item.size for item in items if item.tar_span)
    jobs: list[list[Part]] = []
    room = 0
    for number, item in enumerate(items):
        if can_stripe and workers > 1 and item.size > max(2 * job_bytes, total // (2 * workers)):
            stripes = min(workers, _MOST_STRIPES)
            jobs += [[Part(number, item, stripe, stripes)] for stripe in range(stripes)]
            room = 0
            continue
        if room <= 0:
            jobs.append([])
            room = max(job_bytes, tar_bytes // (workers * _TAR_JOBS_PER_WORKER) if item.tar_span else 0)
        jobs[-1].append(Part(number, item))
        room -= item.size + _FILE_OVERHEAD_BYTES
    return jobs
