"""Which of the stored files the parameters ask for."""

import hashlib
from collections.abc import Callable
from functools import cache

from pathspec import GitIgnoreSpec

from arcledger.project.params import API_SOURCE, Params, Source
from arcledger.store.index import Entry, Store

ENVIRONMENT_KINDS = ("metadata", "game-source")


@cache
def exclusion(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Tells whether a path below a source is excluded. Patterns are those of `.gitignore`."""
    if not patterns:
        return lambda _: False
    return GitIgnoreSpec.from_lines(patterns).match_file


def sources_of(params: Params) -> dict[str, Source]:
    return {**params.recordings, API_SOURCE: Source(API_SOURCE)}


def selected(store: Store, params: Params) -> list[Entry]:
    """Every revision of the games' files, oldest first, and the latest content of each recording and card."""
    named = {f"scorecards/{card}" for card in params.api.scorecards} | {
        f"replays/{guid}" for guid in params.api.replays
    }

    def is_selected(entry: Entry) -> bool:
        is_latest = store.latest[entry.source, entry.path] is entry
        if not (entry.sha256 or (entry.problem and is_latest)):
            return False
        if entry.kind in ENVIRONMENT_KINDS:
            return entry.source == API_SOURCE or entry.source in params.environments
        if entry.source == API_SOURCE:
            return is_latest and entry.path.rpartition("/")[0] in named
        source = params.recordings.get(entry.source)
        return is_latest and source is not None and not exclusion(source.exclude)(entry.path)

    return list(filter(is_selected, store.history))


def pending_urls(store: Store, params: Params) -> dict[str, Source]:
    """The sources that are URLs and have not been downloaded."""
    fetched = {(entry.source, entry.origin) for entry in store.latest.values()}
    sources = params.recordings.items()
    return {name: source for name, source in sources if source.is_url and (name, url_origin(source)) not in fetched}


def url_origin(source: Source) -> str:
    return hashlib.sha256(source.path.encode()).hexdigest()[:16]
