"""The flows that pull. Each takes the root of a project, so they can also be deployed, or called from your own."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from prefect import flow, get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from arcledger.flows.artifacts import pulled_section, section
from arcledger.flows.client import using
from arcledger.flows.prefect_server import Server
from arcledger.project.folders import Project
from arcledger.project.params import API_SOURCE
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import count_of, printable
from arcledger.sources.api_client import ApiClient
from arcledger.sources.api_pull import ApiPull
from arcledger.sources.discover import Wanted
from arcledger.sources.http import Retrying
from arcledger.sources.outcome import FetchError, PullOutcome, describe_failed_sources
from arcledger.sources.pulling import Pulling, pulling
from arcledger.sources.urls import pull_url

type _Work = dict[str, Callable[[], PullOutcome]]


class SourceError(LedgerError):
    """A source could not be pulled at all."""


@flow(name="pull_environments", flow_run_name="games", persist_result=False)
def pull_environments(root: str = ".", sources: list[str] | None = None) -> int:
    """Pulls metadata and game sources, from every source or those named. Returns the number of files."""
    with pulling(Project.find(Path(root))) as pull:
        work = _local(pull, "environments")
        if pull.project.params.api.enabled:
            work[API_SOURCE] = _api(pull).games
        return _pull_each(pull, work, sources)


@flow(name="pull_recordings", flow_run_name="recordings", persist_result=False)
def pull_recordings(root: str = ".", sources: list[str] | None = None) -> int:
    """Pulls recordings and scorecards, from every source or those named. Returns the number of files."""
    with pulling(Project.find(Path(root))) as pull:
        params = pull.project.params
        work = _local(pull, "recordings")
        work |= {name: partial(pull_url, name, params, pull.store, _retrying(pull)) for name in pull.urls}
        if params.api.enabled and (params.api.scorecards or params.api.replays):
            work[API_SOURCE] = _api(pull).plays
        return _pull_each(pull, work, sources)


def run_flows(project: Project, server: Server) -> None:
    with using(server):
        for each in (pull_environments, pull_recordings):
            with suppress(SourceError):  # The pull's outcomes tell of it.
                each(str(project.root))


@task(cache_policy=NO_CACHE, persist_result=False, task_run_name="source {name}")
def pull_source(name: str, work: Callable[[], PullOutcome], report: Callable[[PullOutcome], None]) -> None:
    report(outcome := work())
    log = get_run_logger()
    log.info("Pulled %s from %s.", count_of(len(outcome.pulled), "file"), printable(name))
    for note in outcome.notes:
        log.warning("%s", printable(note))
    for failure in outcome.failures:
        log.error("Not pulled: %s", printable(failure))
    if outcome.is_failed:
        raise SourceError(describe_failed_sources([outcome]))


@task(
    cache_policy=NO_CACHE,
    persist_result=False,
    task_run_name="{name}",
    retry_condition_fn=lambda task, task_run, state: isinstance(state.data, FetchError) and state.data.can_retry,
)
def download(name: str, attempt: Callable[[], bool]) -> bool:
    """It is given a function and not a URL, which may hold a secret."""
    if not (is_found := attempt()):
        get_run_logger().info("The server does not have %s.", printable(name))
    return is_found


def _pull_each(pull: Pulling, work: _Work, sources: list[str] | None) -> int:
    """One source that fails does not stop the others, but it does fail the flow."""
    params = pull.project.params
    if unknown := set(sources or ()) - {API_SOURCE, *params.recordings, *params.environment_sources}:
        raise SourceError(f"params.yaml has no source named {', '.join(sorted(unknown))}.")
    outcomes: list[PullOutcome] = []
    for name in work:
        if sources is None or name in sources:
            with suppress(SourceError):
                pull_source(name, work[name], outcomes.append)
    pull.outcomes += outcomes
    create_markdown_artifact(_summary(outcomes), description="What this flow pulled, and what it could not.")
    if failure := describe_failed_sources(outcomes):
        raise SourceError(failure)
    return sum(len(outcome.pulled) for outcome in outcomes)


def _summary(outcomes: list[PullOutcome]) -> str:
    entries = [entry for outcome in outcomes for entry in outcome.pulled]
    missed = [failure for outcome in outcomes for failure in outcome.failures]
    missed += [f"{entry.source}/{entry.path}: {entry.problem.message}" for entry in entries if entry.problem]
    return section("Not pulled", missed) + pulled_section(entries)


def _local(pull: Pulling, wanted: Wanted) -> _Work:
    return {survey.source.name: partial(pull.take, survey) for survey in pull.surveys if survey.source.wanted == wanted}


def _retrying(pull: Pulling) -> Retrying:
    delays = pull.project.params.api.retry_delays
    return download.with_options(retries=len(delays), retry_delay_seconds=list(delays) or 0)


def _api(pull: Pulling) -> ApiPull:
    """The flows of one pull share a client, with its key and cookies."""
    pull.api = pull.api or ApiClient(pull.project, _retrying(pull))
    return ApiPull(pull.api, pull.project.params.api, pull.store)
