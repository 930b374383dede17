"""Which of the stored files the parameters ask for."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace
from wcmatch import glob

from arcledger.formats.inputs import Input
from arcledger.formats.kinds import ENVIRONMENT_KINDS
from arcledger.project.params import API_SOURCE, Params, Source
from arcledger.runtime.filenames import ARCHIVE, COMPRESSED
from arcledger.store.entries import Forgotten, Place, StoredFile, Withdrawal, evaluation_folder, key_of_source
from arcledger.store.index import Store
from arcledger.store.migrations import unopened_archives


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
        by_own_name = next((excludes for matches, excludes in rules if matches(path)), False)
        return by_own_name or bool(parent and is_folder_excluded(parent))

    return is_excluded


def matching(pattern: str | None) -> Callable[[str], bool]:
    """Tells whether a path below a source is for its mapping. Packing a file or the source changes nothing."""
    if pattern is None:
        return lambda _: False
    fits = exclusion((pattern.removeprefix("./"),))

    def is_matched(path: str) -> bool:
        top, _, below = path.partition("/")
        spellings = (path, below) if below and ARCHIVE.search(top) else (path,)
        is_other_kind = path.endswith(".sql") or ARCHIVE.search(path)
        return not is_other_kind and any(fits(each) or fits(COMPRESSED.sub("", each)) for each in spellings)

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


class Selection(NamedTuple):
    files: list[StoredFile]  # Oldest first.
    inputs: list[Input]  # Each of those, as the tables show it.
    withdrawn: list[tuple[Input, tuple[str, ...]]]  # The recordings that are excluded or forgotten, with their signs.


def selected(store: Store, params: Params) -> Selection:
    """The latest content of each recording and card, and every content of the games' files.

    A game's file that was replaced or deleted, or whose source is no longer named, is not present but only history.
    """
    exclusion_of, earlier, forgotten = _exclusions(params), _earlier_editions(store), Forgotten(store.history)
    selection = Selection([], [], [])
    for file in store.files:
        is_games = file.kind in ENVIRONMENT_KINDS
        is_excluded = exclusion_of.get((file.source, file.source_key, is_games))
        is_present = is_excluded is not None and store.latest[file.place] is file
        if not (file.exists if is_present else is_games and file.sha256):
            continue
        item = store.input_of(file, is_present=is_present)
        if number := earlier.get(file.place):
            item = replace(item, path=_path_of_edition(file, number), earlier=(file.path, number))
        if file in forgotten:
            if item.is_read_by_lines:
                selection.withdrawn.append((replace(item, sha256=None), forgotten.signs_of(file)))
        elif not (is_excluded and (is_excluded(file.path) or (number and is_excluded(item.path)))):
            selection.files.append(file)
            selection.inputs.append(item)
    for each in {entry.place: entry for entry in store.history if isinstance(entry, Withdrawal)}.values():
        if (is_excluded := exclusion_of.get((each.source, each.source_key, False))) and is_excluded(each.path):
            selection.withdrawn.append((Input("recording", each.source, each.path, "", 0), each.signs))
    return selection


def _exclusions(params: Params) -> dict[tuple[str, str | None, bool], Callable[[str], bool]]:
    """Of each source that the parameters name: by its name, its key, and whether it is of games."""
    named = {f"scorecards/{card}" for card in params.api.scorecards}
    named |= {f"replays/{guid}" for guid in params.api.replays}
    return {
        **{(name, None, True): exclusion(each.exclude) for name, each in params.environment_sources.items()},
        **{
            (name, key_of_source(each.path), False): exclusion(each.exclude) for name, each in params.recordings.items()
        },
        (API_SOURCE, None, True): exclusion(()),
        (API_SOURCE, None, False): lambda path: path.rpartition("/")[0] not in named,
    }


def _earlier_editions(store: Store) -> dict[Place, int]:
    """The number of its edition, for each file of an evaluation that its folder has since given up for another."""
    folders: dict[object, dict[str | None, list[Place]]] = defaultdict(lambda: defaultdict(list))
    for place, entry in store.latest.items():
        if entry.exists:
            folders[entry.source, entry.source_key, entry.unit][entry.edition].append(place)
    editions = (list(each.values())[:-1] for each in folders.values())
    return {place: number for each in editions for number, places in enumerate(each, 1) for place in places}


def _path_of_edition(file: StoredFile, number: int) -> str:
    """It is shown in a folder of its own, as `run~1` is for `run`."""
    folder = evaluation_folder(file.path)
    name = ARCHIVE.sub("", folder) or file.source
    return f"{name}~{number}/{file.path.removeprefix(folder).removeprefix('/')}"


def urls_to_fetch(store: Store, params: Params) -> list[str]:
    """The names of the sources that are URLs and have not been downloaded."""
    urls = {name: source.path for name, source in params.recordings.items() if source.is_url}
    fetched = {place[:2] for place in store.latest} if urls else set()
    return [
        name
        for name, url in urls.items()
        if (name, key_of_source(url)) not in fetched
        or unopened_archives(store.latest.values(), store.originals, name, url)
    ]
