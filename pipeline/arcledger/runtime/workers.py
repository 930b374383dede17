"""Running jobs in this process, on every core, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Annotated, Literal

import loky
import msgspec

from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.terminal import progress

# Each worker has one core, so its libraries need no threads of their own.
_WORKER_ENVIRONMENT = {
    "POLARS_MAX_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Otherwise glibc returns each block's buffers to the kernel, and faults them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(2**24),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
}
_JOBS_AHEAD_PER_WORKER = 6
_IDLE_SECONDS = 10
type _Pool = tuple[loky.ProcessPoolExecutor, int]  # With its number of workers.
_waiting: ContextVar[list[_Pool] | None] = ContextVar("waiting", default=None)


class Compute(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The `compute` section of `params.yaml`."""

    workers: Literal["auto"] | Annotated[int, msgspec.Meta(ge=1)] = "auto"
    dask: str | None = None
    prefect: Literal["auto", "always"] = "auto"


def worker_count(compute: Compute) -> int:
    return int(loky.cpu_count()) if compute.workers == "auto" else compute.workers


def run_jobs[Job, Result](
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    consume: Callable[[Result], None],
    compute: Compute,
    description: str,
    *,
    more_follow: bool = False,
) -> None:
    """Passes each job's result to `consume`, in order. If `more_follow`, workers that are shared wait for those."""

    def consume_all(results: Iterator[Result]) -> None:
        with progress(description, len(jobs)) as advance:
            for result in results:
                consume(result)
                advance()

    if jobs and compute.dask:
        pool = _on_dask(compute.dask)
    elif (count := _local_workers(compute, len(jobs))) > 1:
        pool = _on_cores(count, more_follow)
    else:
        return consume_all(map(work, jobs))
    with pool as (executor, workers):
        return consume_all(_in_order(executor, work, jobs, workers * _JOBS_AHEAD_PER_WORKER))


def _in_order[Job, Result](
    executor: Executor, work: Callable[[Job], Result], jobs: Sequence[Job], window: int
) -> Iterator[Result]:
    """Only a window of jobs is under way, which bounds the results held in memory."""
    pending = deque(executor.submit(work, job) for job in jobs[:window])
    for job in jobs[window:]:
        result = pending.popleft().result()
        pending.append(executor.submit(work, job))
        yield result
    while pending:
        yield pending.popleft().result()


def _local_workers(compute: Compute, jobs: int) -> int:
    return min(worker_count(compute), jobs) if jobs > 1 else 1


@contextmanager
def sharing_workers() -> Iterator[None]:
    """Within the block, one round of jobs may leave its workers to the next. Starting them costs most of a second."""
    waiting: list[_Pool] = []
    token = _waiting.set(waiting)
    try:
        yield
    finally:
        _waiting.reset(token)
        for pool, _ in waiting:
            pool.shutdown(kill_workers=True)


@contextmanager
def _on_cores(workers: int, more_follow: bool) -> Iterator[tuple[Executor, int]]:
    waiting = _waiting.get()
    if waiting and waiting[-1][1] >= workers:
        pool, workers = waiting.pop()
    else:
        # Unlike the standard pool, it needs no `__main__` guard in the caller's script.
        pool = loky.ProcessPoolExecutor(workers, timeout=_IDLE_SECONDS, env=_WORKER_ENVIRONMENT)
    with ExitStack() as ending:
        ending.callback(pool.shutdown, kill_workers=True)
        try:
            yield pool, workers
        except loky.BrokenProcessPool as error:
            message = "a worker process died, perhaps for lack of memory. Try fewer `compute.workers`."
            raise LedgerError(message) from error
        if more_follow and waiting is not None:
            ending.pop_all()
            waiting.append((pool, workers))


@contextmanager
def _on_dask(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client, KilledWorker  # noqa: PLC0415 - an optional extra
    except ImportError as error:
        raise UsageError("`compute.dask` needs arcledger's `dask` extra. Install it, or set it to null.") from error
    try:
        with Client(address, set_as_default=False) as client:
            yield client.get_executor(pure=False), max(1, sum(client.nthreads().values()))
    except (KilledWorker, ConnectionError, TimeoutError) as error:
        raise LedgerError(f"the Dask cluster at {address} failed: {error}") from error
