"""Folders that have held several evaluations: what each of those is called, and which files it found there."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from arcledger.runtime.filenames import ARCHIVE
from arcledger.store.entries import Place, StoredFile, evaluation_folder


class Edition(NamedTuple):
    """Where a file stands among the evaluations of its folder."""

    number: int  # From 1, in the order of the pulls. A merge can change it.
    is_newest: bool
    is_left_over: bool  # An earlier evaluation has the same recording or card at this path.


def editions_of(latest: Iterable[StoredFile]) -> dict[Place, Edition]:
    """Of each file in a folder that has held more than one evaluation."""
    units: dict[object, dict[str | None, list[StoredFile]]] = defaultdict(lambda: defaultdict(list))
    for file in latest:
        if file.exists:
            units[file.source, file.source_key, file.unit][file.edition].append(file)
    return {place: edition for unit in units.values() if len(unit) > 1 for place, edition in _in_turn([*unit.values()])}


def _in_turn(editions: list[list[StoredFile]]) -> Iterator[tuple[Place, Edition]]:
    earlier: set[tuple[str, str | None]] = set()
    for number, files in enumerate(editions, 1):
        for file in files:
            yield file.place, Edition(number, number == len(editions), (file.path, file.sha256) in earlier)
        earlier |= {(file.path, file.sha256) for file in files if file.sha256 and file.kind != "config"}


def lasting_suffix(file: StoredFile) -> str:
    """Unlike a number, it is the same in every clone and after any merge."""
    return f"~{file.edition or 'first'}"


def path_with(suffix: str, source: str, path: str) -> str:
    """As `run~1/log.json` is for `run/log.json`."""
    folder = evaluation_folder(path)
    return f"{ARCHIVE.sub('', folder) or source}{suffix}/{path.removeprefix(folder).removeprefix('/')}"
