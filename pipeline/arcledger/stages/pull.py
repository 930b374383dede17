"""The `pull` stage."""

from arcledger.flows.prefect_server import prefect_server
from arcledger.flows.prefect_setup import users_server
from arcledger.project.fingerprints import write_fingerprints
from arcledger.project.folders import Project
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import count_of, say
from arcledger.sources.gitignore import keep_clutter_out_of_dvc, keep_out_of_git
from arcledger.sources.outcome import PullOutcome, describe_failed_sources
from arcledger.sources.pulling import Pulling, pulling

# Below these, starting Prefect would take many times as long as the work.
_LARGE_FILES = 200
_LARGE_BYTES = 2**30


def run(project: Project) -> None:
    with pulling(project) as pull:
        keep_out_of_git(project)
        keep_clutter_out_of_dvc(project)
        if reason := reason_for_prefect(pull):
            say(f"Starting Prefect for {reason}.")
            _run_flows(project)
        else:
            pull.outcomes += map(pull.take, pull.surveys)
    write_fingerprints(project)
    _conclude(pull.outcomes, project.params.validate.strict)


def reason_for_prefect(pull: Pulling) -> str | None:
    """None where there is nothing to pull, or only a small local change and no server of the user's own."""
    params = pull.project.params
    changed = [item for survey in pull.surveys for item in survey.changed]
    if params.api.enabled or pull.urls:
        return "the downloads"
    is_large = len(changed) > _LARGE_FILES or sum(item.size for item in changed) > _LARGE_BYTES
    if changed and (pull.is_first or is_large or params.compute.prefect == "always" or users_server(pull.project)):
        return count_of(len(changed), "new or changed local file")
    return None


def _run_flows(project: Project) -> None:
    with prefect_server(project) as server:
        from arcledger.flows.pull import run_flows  # noqa: PLC0415 - Prefect reads its settings as it is imported

        run_flows(project, server)


def _conclude(outcomes: list[PullOutcome], is_strict: bool) -> None:
    for note in (note for outcome in outcomes for note in outcome.notes):
        say(note)
    pulled = sum(len(outcome.pulled) for outcome in outcomes)
    failures = [failure for outcome in outcomes for failure in outcome.failures]
    say(f"Pulled {count_of(pulled, 'file')} into data/raw." if pulled or failures else "Nothing new to pull.")
    for failure in failures:
        say(f"Not pulled: {failure}")
    if failed := describe_failed_sources(outcomes):
        raise LedgerError(
            f"{failed} What the other sources gave is kept. To build without a source, "
            "take it out of params.yaml, or for the API set `api.enabled` to false."
        )
    if failures and is_strict:
        raise LedgerError(f"{count_of(len(failures), 'item')} could not be pulled, and `validate.strict` is on.")
