"""Which of the stored files the parameters ask for."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace
from wcmatch import glob

from arcledger.project.params import API_SOURCE, Params, Source
from arcledger.runtime.filenames import ARCHIVE, COMPRESSED
from arcledger.store.index import ENVIRONMENT_KINDS, Entry, Forgotten, Place, Store, evaluation_folder, origin_of


@cache
def exclusion(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Tells whether a path below a source is excluded, as `.gitignore` would. A folder's path ends in a slash."""
    if not patterns:
        return lambda _: False
    rules = [_rule(pattern.rstrip()) for pattern in reversed(patterns)]

    @cache
    def is_folder_excluded(folder: str) -> bool:
        return is_excluded(f"{folder}/")

    def is_excluded(path: str) -> bool:
        # Nothing can be taken back from an excluded folder. Otherwise the last pattern that matches decides.
        parent = path.removesuffix("/").rpartition("/")[0]
        verdict = next((excludes for matches, excludes in rules if matches(path)), False)
        return verdict or bool(parent and is_folder_excluded(parent))

    return is_excluded


def matching(pattern: str | None) -> Callable[[str], bool]:
    """Tells whether a path below a source is for its mapping. Packing a file or the source changes nothing."""
    if pattern is None:
        return lambda _: False
    is_named = exclusion((pattern.removeprefix("./"),))

    def is_matched(path: str) -> bool:
        top, _, below = path.partition("/")
        spellings = (path, below) if below and ARCHIVE.search(top) else (path,)
        is_other_kind = path.endswith(".sql") or ARCHIVE.search(path)
        return not is_other_kind and any(is_named(each) or is_named(COMPRESSED.sub("", each)) for each in spellings)

    return is_matched


def _rule(pattern: str) -> tuple[Callable[[str], bool], bool]:
    """A test of whether the pattern names a path itself, and whether it then excludes it."""
    body = pattern.removeprefix("!")
    if "/" in body.removesuffix("/"):
        body = body.removeprefix("/")
    elif body:
        body = f"**/{body}"
    body += "/*" if body.endswith("/**") else ""  # All that a folder holds, and not the folder.
    return glob.compile(body, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX).match, not pattern.startswith("!")


def sources_of(params: Params) -> dict[str, Source]:
    return {**params.recordings, API_SOURCE: Source(API_SOURCE)}


class Chosen(NamedTuple):
    entry: Entry
    is_present: bool
    earlier: tuple[str, int] | None = None  # As an input's.


def selected(store: Store, params: Params) -> list[Chosen]:
    """Oldest first, the latest content of each recording and card, and every revision of the games' files.

    Each comes with whether it is present. A game's file that was replaced or deleted, or whose source is no longer
    named, is only history. A recording that is excluded or forgotten leaves an entry of the kind `withdrawn`.
    """
    named = {f"scorecards/{card}" for card in params.api.scorecards}
    named |= {f"replays/{guid}" for guid in params.api.replays}
    games = {name: exclusion(source.exclude) for name, source in params.environment_sources.items()}
    games[API_SOURCE] = exclusion(())
    plays = {(name, origin_of(source.path)): exclusion(source.exclude) for name, source in params.recordings.items()}
    plays[API_SOURCE, ""] = lambda path: path.rpartition("/")[0] not in named
    earlier, forgotten = _earlier_editions(store), Forgotten(store.history)

    chosen = []
    for entry in store.history:
        is_games = entry.kind in ENVIRONMENT_KINDS
        is_excluded = games.get(entry.source) if is_games else plays.get((entry.source, entry.origin or ""))
        is_present = is_excluded is not None and store.latest[entry.place] is entry
        is_left_out = bool(is_excluded and is_excluded(entry.path))
        if entry.kind == "withdrawn":
            if is_present and is_left_out:
                chosen.append(Chosen(entry, False))
        elif (entry.sha256 or entry.problem) if is_present else (is_games and entry.sha256):
            real = (entry.path, earlier[entry.place]) if entry.place in earlier else None
            shown = _as_edition(entry, real[1]) if real else entry
            if entry in forgotten:
                withdrawn = replace(shown, kind="withdrawn", sha256=None, guids=forgotten.signs_of(entry))
                if entry.kind in {"recording", "log"}:
                    chosen.append(Chosen(withdrawn, False, real))
            elif not is_left_out and not (shown is not entry and is_excluded and is_excluded(shown.path)):
                chosen.append(Chosen(shown, is_present, real))
    return chosen


def _earlier_editions(store: Store) -> dict[Place, int]:
    """The number of its edition, for each file of an evaluation that its folder has since given up for another."""
    folders: dict[object, dict[str | None, list[Place]]] = defaultdict(lambda: defaultdict(list))
    for place, entry in store.latest.items():
        if entry.sha256 or entry.problem:
            folders[entry.source, entry.origin, entry.unit][entry.edition].append(place)
    editions = (list(each.values())[:-1] for each in folders.values())
    return {place: number for each in editions for number, places in enumerate(each, 1) for place in places}


def _as_edition(entry: Entry, number: int) -> Entry:
    """It is shown in a folder of its own, as `run~1` is for `run`."""
    folder = evaluation_folder(entry.path)
    name = ARCHIVE.sub("", folder) or entry.source
    return replace(entry, path=f"{name}~{number}/{entry.path.removeprefix(folder).removeprefix('/')}")


def pending_urls(store: Store, params: Params) -> dict[str, Source]:
    """The sources that are URLs and have not been downloaded."""
    urls = {name: source for name, source in params.recordings.items() if source.is_url}
    fetched = {place[:2] for place in store.latest} if urls else set()
    return {name: source for name, source in urls.items() if (name, origin_of(source.path)) not in fetched}
