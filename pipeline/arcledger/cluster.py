"""Running jobs on a Dask cluster, inside a Prefect flow."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from arcledger.errors import LedgerError, UsageError
from arcledger.project import Project
from arcledger.pull.prefect_setup import start_prefect


def run_on_dask(address: str, drain: Callable[[Callable[..., Any], int], None]) -> None:
    """Calls `drain` with a function that submits a job, and the cluster's number of threads."""
    start_prefect(Project.find(Path()))
    try:
        from distributed import KilledWorker
        from prefect import flow
        from prefect_dask import DaskTaskRunner
    except ImportError as error:
        raise UsageError("`compute.dask` needs arcledger's `dask` extra. Install it, or set it to null.") from error

    @flow(name="read_on_dask", persist_result=False)
    def read_on_dask() -> None:
        # Jobs go out as plain calls. As Prefect tasks, each worker would need to reach, or start, a Prefect server.
        with DaskTaskRunner(address=address) as runner:
            client = runner.client
            drain(lambda work, job: client.submit(work, job, pure=False), max(1, sum(client.nthreads().values())))

    try:
        read_on_dask()
    except (KilledWorker, ConnectionError, TimeoutError) as error:
        raise LedgerError(f"the Dask cluster at {address} failed: {error}") from error
