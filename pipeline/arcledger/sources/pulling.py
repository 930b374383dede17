"""One pull of a project: its store, checked, and what its sources have that is new."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path

from arcledger.project.folders import Project
from arcledger.runtime.credentials import Tokens
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import count_of, say
from arcledger.sources.api_client import ApiClient
from arcledger.sources.forgetting import keep_forgotten
from arcledger.sources.integrity import damaged_originals, require_whole_history, restore_from
from arcledger.sources.learning import tokens_in_survey, with_known_tokens
from arcledger.sources.local import local_sources
from arcledger.sources.outcome import PullOutcome
from arcledger.sources.storing import store_changes, store_downloads
from arcledger.sources.survey import Survey
from arcledger.store.holding import Hold
from arcledger.store.index import Store
from arcledger.store.selection import selected, urls_to_fetch

_under_way: ContextVar["Pulling | None"] = ContextVar("pulling", default=None)


class Pulling:
    def __init__(self, project: Project) -> None:
        self.project, self.store = project, Store(project)
        require_whole_history(project, self.store)
        self.is_first = not any(entry.sha256 for entry in self.store.files)
        params, damaged = project.params, damaged_originals(project, self.store)
        self.urls = urls_to_fetch(self.store, params)
        self.surveys = [Survey(source, self.store) for source in local_sources(project)]
        for survey in self.surveys:
            survey.look(damaged)
        self.outcomes: list[PullOutcome] = []
        self.api: ApiClient | None = None
        if damaged:
            self._repair(damaged)

    @cached_property
    def _tokens(self) -> Tokens:
        """Those of every local source, learnt before anything is stored."""
        has_work = any(survey.changed or survey.spares for survey in self.surveys)
        return frozenset(token for survey in self.surveys if has_work for token in tokens_in_survey(survey))

    def take(self, survey: Survey) -> PullOutcome:
        return store_changes(survey, self._tokens)

    def _repair(self, before: set[str]) -> None:
        project, store = self.project, self.store
        restore_from(
            store, with_known_tokens(self._tokens, (item for survey in self.surveys for item in survey.spares)), before
        )
        damaged = damaged_originals(project, store)
        if restored := before - damaged:
            say(f"Restored {count_of(len(restored), 'missing or damaged original')} in data/raw from the sources.")
        for entry in {entry.sha256: entry for entry in store.files if entry.sha256 in damaged}.values():
            file = Path(store.originals.locate(str(entry.sha256)).file).relative_to(project.root)
            say(f"{file}, the original of {entry.path}, is missing or does not match its hash.")
        if any(item.sha256 in damaged for item in selected(store, project.params).inputs):
            raise LedgerError(
                "the raw store is damaged. Restore it with `dvc checkout --force data/raw` or `dvc pull --force`. "
                "If no copy is left, add the path to its source's `exclude`."
            )


@contextmanager
def pulling(project: Project) -> Iterator[Pulling]:
    """The pull that is under way, as when the stage calls a flow, or else a new one."""
    if (current := _under_way.get()) and current.project == project:
        yield current
        return
    with project.writing():
        token = _under_way.set(pull := Pulling(project))
        try:
            yield pull
            pull.outcomes += (store_downloads(each) for each in pull.surveys if each.source.is_of_games)
        finally:
            _under_way.reset(token)
            if pull.api:
                pull.api.close()
            keep_forgotten(project, pull.store)
            Hold(pull.store).update()  # Also what a pull that fails has stored.
        pull.store.append([])  # Even an empty store has its index.
        pull.store.originals.pack()
