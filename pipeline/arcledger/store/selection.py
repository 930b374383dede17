"""Which of the stored files the parameters ask for."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace
from wcmatch import glob

from arcledger.formats.inputs import Input
from arcledger.formats.kinds import ENVIRONMENT_KINDS
from arcledger.project.params import API_SOURCE, Params, Source
from arcledger.runtime.filenames import ARCHIVE, COMPRESSED
from arcledger.store.entries import Forgotten, StoredFile, Withdrawal, key_of_source
from arcledger.store.index import Store
from arcledger.store.migrations import unopened_archives
from arcledger.store.overwritten import Edition, editions_of, lasting_suffix, path_with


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


def is_named_by(patterns: tuple[str, ...], item: Input) -> bool:
    """By its path in the tables or on disk, or that of the file which holds it.

    The suffixes of its evaluation count only where a pattern spells them out, so that no wildcard hits one by chance.
    """
    shown, part = item.path_of_file.removeprefix(item.prefix), item.path.removeprefix(item.path_of_file)
    on_disk = item.earlier[0] if item.earlier else shown
    asked = [(patterns, shown), (patterns, on_disk)]
    for suffix in item.suffixes:
        spelt_out = tuple(each for each in patterns if suffix in each or each.startswith("!"))
        asked.append((spelt_out, path_with(suffix, item.source, on_disk)))
    return any(exclusion(rules)(path + end) for rules, path in dict.fromkeys(asked) for end in {"", part})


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
    exclusion_of, forgotten = _exclusions(params), Forgotten(store.history)
    editions = editions_of(store.latest.values())
    selection = Selection([], [], [])
    for file in store.files:
        is_games = file.kind in ENVIRONMENT_KINDS
        is_excluded = exclusion_of.get((file.source, file.source_key, is_games))
        is_present = is_excluded is not None and store.latest[file.place] is file
        if not (file.exists if is_present else is_games and file.sha256):
            continue
        item = store.input_of(file, is_present=is_present)
        if edition := editions.get(file.place):
            item = _as_of_edition(item, file, edition)
        if file in forgotten:
            if item.is_read_by_lines:
                selection.withdrawn.append((replace(item, sha256=None), forgotten.signs_of(file)))
        elif not (is_excluded and (is_excluded(file.path) or (edition and _is_edition_excluded(item, params)))):
            selection.files.append(file)
            selection.inputs.append(item)
    for each in {entry.place: entry for entry in store.history if isinstance(entry, Withdrawal)}.values():
        if (is_excluded := exclusion_of.get((each.source, each.source_key, False))) and is_excluded(each.path):
            selection.withdrawn.append((Input("recording", each.source, each.path, "", 0), each.signs))
    return selection


def _is_edition_excluded(item: Input, params: Params) -> bool:
    return item.source in params.recordings and is_named_by(params.recordings[item.source].exclude, item)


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


def _as_of_edition(item: Input, file: StoredFile, edition: Edition) -> Input:
    """An earlier evaluation is shown in a folder of its own, as `run~1` is for `run`."""
    numbered = f"~{edition.number}"
    item = replace(item, suffixes=(numbered, lasting_suffix(file)), is_left_over=edition.is_left_over)
    if edition.is_newest:
        return item
    return replace(item, path=path_with(numbered, file.source, file.path), earlier=(file.path, edition.number))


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
