"""The Prefect flows. Import this only after `start_prefect`.

Flows and tasks here take no arguments, because Prefect would copy arguments into its records.
"""

from collections.abc import Callable
from contextlib import closing
from functools import partial

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from arcledger.project.folders import Project
from arcledger.project.params import Source
from arcledger.read.inputs import Input
from arcledger.read.jobs import plan_jobs
from arcledger.runtime.workers import Compute, run_jobs, worker_count
from arcledger.sources.http import FetchError
from arcledger.sources.intake import take
from arcledger.sources.remote import Remote
from arcledger.store.index import Entry, Store
from arcledger.store.selection import ENVIRONMENT_KINDS


def run_flows(project: Project, store: Store, changed: list[Input], urls: dict[str, Source]) -> list[str]:
    """Pulls the changed files, the URLs and the API. Returns what failed."""
    api = project.params.api
    remote = Remote(project, store, partial(_retrying, api.retry_delays))

    def store_files(*, environments: bool) -> None:
        items = [item for item in changed if (item.kind in ENVIRONMENT_KINDS) == environments]

        @task(cache_policy=NO_CACHE, persist_result=False, description=f"{len(items)} files")
        def store_batch() -> None:
            compute = Compute(project.params.compute.workers)
            entries: list[Entry] = []
            jobs = plan_jobs(items, worker_count(compute), can_stripe=False)
            run_jobs(partial(take, into=(store.root, project.scratch)), jobs, entries.extend, compute, "Storing")
            store.append(entries)

        if items:
            store_batch()

    @flow(name="pull_environments", persist_result=False)
    def pull_environments() -> None:
        store_files(environments=True)
        if api.enabled:
            remote.pull_games()

    @flow(name="pull_recordings", persist_result=False)
    def pull_recordings() -> None:
        store_files(environments=False)
        for name, source in urls.items():
            remote.pull_url(name, source)
        if api.enabled:
            remote.pull_cards()

    with closing(remote.downloader):
        pull_environments()
        pull_recordings()
    return remote.failures


def _retrying(delays: tuple[float, ...], name: str, download: Callable[[], None]) -> None:
    @task(
        task_run_name=name.replace("{", "{{").replace("}", "}}"),
        retries=len(delays),
        retry_delay_seconds=list(delays) or None,
        retry_condition_fn=lambda task, task_run, state: isinstance(state.data, FetchError) and state.data.can_retry,
        cache_policy=NO_CACHE,
        persist_result=False,
    )
    def fetch() -> None:
        download()

    fetch()
