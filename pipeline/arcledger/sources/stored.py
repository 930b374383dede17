"""A project's store as an origin."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from posixpath import basename, dirname
from typing import TYPE_CHECKING

from msgspec.structs import replace

from arcledger.formats.inputs import Input, Opener
from arcledger.formats.metadata import read_metadata
from arcledger.project.folders import Project
from arcledger.project.params import read_mapping
from arcledger.runtime.credentials import EDITION
from arcledger.runtime.problems import Problem, UnreadableError
from arcledger.sources.origin import Origin, Withdrawn
from arcledger.store.index import ENVIRONMENT_KINDS, Entry, Forgotten, Place, Store
from arcledger.store.selection import selected, sources_of
from arcledger_schemas.codes import FindingCode

if TYPE_CHECKING:
    from arcledger.formats.mapped_plays import LogSigns


def origin_of_project(project: Project) -> Origin:
    params, store = project.params, Store(project)
    inputs, withdrawn = [], []
    for entry, is_present, earlier in selected(store, params):
        item = replace(as_input(store, entry, is_present), earlier=earlier)
        if entry.kind == "withdrawn":
            withdrawn.append(Withdrawn(item, entry.guids))
        else:
            inputs.append(item)
    caches, history = project.state("cache"), (partial(_pulls, store), list(_edited_sources(inputs)), withdrawn)
    return Origin(inputs, sources_of(params), params, caches, project.scratch, *history, root=project.root)


def as_input(store: Store, entry: Entry, is_present: bool = True) -> Input:
    file, span = store.originals.locate(entry.sha256) if entry.sha256 else ("", None)
    return Input(
        entry.kind,
        entry.source,
        entry.path,
        file,
        entry.bytes,
        pack_span=span,
        sha256=entry.sha256,
        problem=entry.problem,
        is_present=is_present,
        pulled_at=entry.pulled_at if entry.kind == "metadata" else None,
        is_cut=entry.is_cut,
        is_searched=entry.blanking == EDITION,
    )


def _pulls(store: Store) -> list[Entry]:
    """A download that only confirmed what was stored took nothing in."""
    held: dict[Place, str | None] = {}
    pulls, forgotten = [], Forgotten(store.history)
    for entry in store.history:
        if entry.sha256 and entry.sha256 != held.get(entry.place) and entry not in forgotten:
            pulls.append(entry)
        held[entry.place] = entry.sha256
    return pulls


def _edited_sources(inputs: list[Input]) -> Iterator[tuple[Input, Problem]]:
    """Game sources that changed in place while their game id did not. Two folders may well differ under one id."""
    folders = defaultdict(list)
    for item in inputs:
        if item.kind in ENVIRONMENT_KINDS and item.sha256:
            folders[item.source, dirname(item.path)].append(item)
    for history in folders.values():
        for item in history:
            if item.kind == "game-source" and item.is_present:
                with suppress(UnreadableError):  # `validate` reports unreadable metadata.
                    yield from _edit_of(
                        item, [each for each in history if each.kind == "metadata" or each.path == item.path]
                    )


def _edit_of(present: Input, history: list[Input]) -> Iterator[tuple[Input, Problem]]:
    """`history` is that of one game source and of the metadata beside it."""
    revisions = [number for number, item in enumerate(history) if item.kind == "game-source"]
    if len(revisions) < 2:
        return
    with Opener() as opener:

        def game_id_at(number: int) -> str | None:
            # A pull takes a folder's files by name, so the metadata that came with a source may follow it.
            end = number + 1 + (basename(present.path) < "metadata.json")
            described = [item for item in history[:end] if item.kind == "metadata"]
            return read_metadata(opener.document(described[-1])).game_id if described else None

        game_id = game_id_at(len(history))
        first = next((history[number] for number in revisions if game_id_at(number) == game_id), present)
        if game_id and opener.document(first).splitlines() != opener.document(present).splitlines():
            now, then = str(present.sha256)[:12], str(first.sha256)[:12]
            message = f"the source of {game_id} has the hash {now}, expected {then} as when it was first pulled"
            yield present, Problem(FindingCode.SOURCE_CHANGED, message)


def signs_of_stored_log(store: Store, entry: Entry) -> "LogSigns | None":
    """None if its source has no mapping any more."""
    from arcledger.formats.mapped_plays import signs_of_log  # noqa: PLC0415 - few pulls need DuckDB and pandera

    source = store.project.params.recordings.get(entry.source)
    if not source or not source.mapping:
        return None
    return signs_of_log(read_mapping(store.project.root, source.mapping), as_input(store, entry), store.scratch)
