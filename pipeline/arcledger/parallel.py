"""Running jobs in this process, on every core, or on a Dask cluster."""

import gc
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from arcledger.errors import LedgerError
from arcledger.params import Compute
from arcledger.terminal import progress

# Each worker has one core, so its libraries need no threads of their own.
_WORKER_ENVIRONMENT = {
    "POLARS_MAX_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Otherwise glibc returns each block's buffers to the kernel, and faults them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(2**24),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
}
_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # Reading makes no cycles, so the collector would find nothing.
_JOBS_AHEAD_PER_WORKER = 6
_IDLE_SECONDS = 10


def worker_count(compute: Compute) -> int:
    if compute.workers != "auto":
        return compute.workers
    from loky import cpu_count

    return int(cpu_count())


def run_jobs[Job, Result](
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    consume: Callable[[Result], None],
    compute: Compute,
    description: str,
    meanwhile: Callable[[], object] = lambda: None,
) -> None:
    """Passes each job's result to `consume`, in order. `meanwhile` runs here while the workers start."""

    def drain(submit: Callable[..., Any], workers: int) -> None:
        # Only a window of jobs is under way, which bounds the results held in memory.
        window = workers * _JOBS_AHEAD_PER_WORKER
        pending = deque(submit(work, job) for job in jobs[:window])
        meanwhile()

        def results() -> Iterable[Result]:
            for job in jobs[window:]:
                result = pending.popleft().result()
                pending.append(submit(work, job))
                yield result
            while pending:
                yield pending.popleft().result()

        consume_all(results())

    def consume_all(results: Iterable[Result]) -> None:
        with progress(description, len(jobs)) as advance:
            for result in results:
                consume(result)
                advance()

    if jobs and compute.dask:
        from arcledger.cluster import run_on_dask

        run_on_dask(compute.dask, drain)
    elif len(jobs) > 1 and (workers := min(worker_count(compute), len(jobs))) > 1:
        _run_on_cores(workers, drain)
    else:
        consume_all(map(work, jobs))


def _run_on_cores(workers: int, drain: Callable[[Callable[..., Any], int], None]) -> None:
    # Unlike the standard pool, loky needs no `__main__` guard in the caller's script.
    from loky import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        workers,
        initializer=gc.set_threshold,
        initargs=(_OBJECTS_BETWEEN_COLLECTIONS,),
        timeout=_IDLE_SECONDS,
        env=_WORKER_ENVIRONMENT,
    )
    try:
        drain(pool.submit, workers)
    except BrokenProcessPool as error:
        raise LedgerError("a worker process died, perhaps for lack of memory. Try fewer `compute.workers`.") from error
    finally:
        pool.shutdown(kill_workers=True)
