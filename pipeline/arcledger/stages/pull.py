"""The `pull` stage."""

from arcledger.flows.prefect_setup import start_prefect
from arcledger.project.folders import Project
from arcledger.runtime.atomic import replacing
from arcledger.runtime.caches import PIPELINE
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import count_of, say
from arcledger.sources.integrity import damaged_originals, refuse_forgotten_history, restore_from
from arcledger.sources.survey import Survey
from arcledger.store.index import Store, object_file
from arcledger.store.selection import pending_urls, selected


def run(project: Project) -> None:
    params = project.params
    store = Store(project.data("raw"), project.scratch)
    refuse_forgotten_history(project, store)
    damaged = damaged_originals(project, store)
    survey = Survey(project, store, damaged)
    if damaged:
        restore_from(project, store, survey.spares)
        _report_damage(project, store, damaged)

    known, failures = len(store.history), []
    urls = pending_urls(store, params)
    if survey.changed or urls or params.api.enabled:
        say(f"Starting Prefect for {count_of(len(survey.changed), 'new or changed local file')}.")
        start_prefect(project)
        from arcledger.flows.pull import run_flows

        failures = run_flows(project, store, survey.changed, urls)
    pulled = len(store.history) - known
    store.append([])  # Even an empty store has its index.
    survey.finish()
    with replacing(project.data("code.sha256"), project.scratch) as draft:
        draft.write_text(PIPELINE.key + "\n")

    say(f"Pulled {count_of(pulled, 'file')} into data/raw." if pulled else "Nothing new to pull.")
    for failure in failures:
        say(f"Not pulled: {failure}")
    if failures and params.validate.strict:
        raise LedgerError(f"{count_of(len(failures), 'item')} could not be pulled, and `validate.strict` is on.")


def _report_damage(project: Project, store: Store, before: set[str]) -> None:
    damaged = damaged_originals(project, store)
    if restored := before - damaged:
        say(f"Restored {count_of(len(restored), 'missing or damaged original')} in data/raw from the sources.")
    for entry in {entry.sha256: entry for entry in store.history if entry.sha256 in damaged}.values():
        file = object_file(store.root.relative_to(project.root), str(entry.sha256))
        say(f"{file}, the original of {entry.path}, is missing or does not match its hash.")
    if any(entry.sha256 in damaged for entry in selected(store, project.params)):
        raise LedgerError(
            "the raw store is damaged. Restore it with `dvc checkout --force data/raw` or `dvc pull --force`. "
            "If no copy is left, add the path to its source's `exclude`."
        )
