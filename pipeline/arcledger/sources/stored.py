"""A project's store as an origin."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from posixpath import basename, dirname

from arcledger.formats.inputs import Input, Opener
from arcledger.formats.kinds import ENVIRONMENT_KINDS
from arcledger.formats.metadata import read_metadata
from arcledger.project.folders import Project
from arcledger.runtime.problems import Problem, UnreadableError
from arcledger.sources.origin import Origin, Withdrawn
from arcledger.store.entries import Forgotten, Place, StoredFile
from arcledger.store.index import Store
from arcledger.store.selection import selected, sources_of
from arcledger_schemas.codes import FindingCode


def origin_of_project(project: Project) -> Origin:
    params, store = project.params, Store(project)
    _, inputs, left_out = selected(store, params)
    withdrawn = [Withdrawn(*each) for each in left_out]
    caches, history = project.state("cache"), (partial(_pulls, store), list(_edited_sources(inputs)), withdrawn)
    return Origin(inputs, sources_of(params), params, caches, project.scratch, *history, root=project.root)


def _pulls(store: Store) -> list[StoredFile]:
    """A download that only confirmed what was stored took nothing in."""
    held: dict[Place, str | None] = {}
    pulls, forgotten = [], Forgotten(store.history)
    for entry in store.files:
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
