"""A source as this clone last saw it. Other clones may have seen other files under the same paths."""

import msgspec

from arcledger.project.folders import Project
from arcledger.runtime.caches import READING
from arcledger.runtime.memo import Memo
from arcledger.sources.local import LocalSource
from arcledger.store.entries import key_of_source


class Listing(msgspec.Struct):
    rules: str  # When the code that decides what a file holds changes, every file is looked at again.
    files: dict[str, tuple[tuple[int, int, int], list[str]]] = {}  # Each file's stamp, and the paths that it holds.
    identities: dict[str, str] = {}  # By path, that of its entry in the store.
    with_credentials: set[str] = set()  # The files that name one.


def empty_listing(source: LocalSource) -> Listing:
    return Listing(f"{READING.key} {source.params.exclude} {source.params.match}")


def last_listing(source: LocalSource) -> Listing | None:
    """None if this clone has never pulled it. An experiment's copy starts from what the user's own folder saw."""
    return _memo(source, source.project.workspace or source.project).known.get("sight")


def remember(source: LocalSource, listing: Listing) -> None:
    _memo(source, source.project).save({"sight": listing})


def _memo(source: LocalSource, project: Project) -> Memo[dict[str, Listing]]:
    key = key_of_source(f"{project.root} {source.wanted} {source.name} {source.key}")
    return Memo(project.memory(f"seen-{key}"), dict[str, Listing])
