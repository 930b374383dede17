"""Metadata that was downloaded again and did not change.

The toolkit rewrites the date whenever it opens a game. That is worth a build only where dates decide between lists.
"""

from collections import defaultdict
from contextlib import suppress

from arcledger.formats.inputs import Opener
from arcledger.formats.metadata import read_metadata
from arcledger.runtime.problems import UnreadableError
from arcledger.sources.stored import as_input
from arcledger.store.index import Entry, Forgotten, Store


def is_another_download(entry: Entry, past: list[Entry]) -> bool:
    """Whether these bytes are new since the file last really changed. `past` is the history of its path."""
    for earlier in reversed(past):
        if earlier.sha256 == entry.sha256:
            return False
        if earlier.identity != entry.identity:
            break
    return True


def disputed_revisions(store: Store) -> set[str | None]:
    """The `revision` of each stored file whose game id has had more than one list."""
    forgotten = Forgotten(store.history)
    stored = {e.revision: e for e in store.history if e.kind == "metadata" and e.sha256 and e not in forgotten}
    lists, revisions = defaultdict(set), defaultdict(set)
    with Opener() as opener:
        for revision, entry in stored.items():
            with suppress(UnreadableError):
                if (game := read_metadata(opener.document(as_input(store, entry)))).baseline_actions:
                    lists[game.game_id].add(tuple(game.baseline_actions))
                    revisions[game.game_id].add(revision)
    return {revision for game_id, own in revisions.items() if len(lists[game_id]) > 1 for revision in own}
