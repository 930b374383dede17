"""Metadata that was downloaded again and did not change.

The toolkit rewrites the date whenever it opens a game. That is worth a build only where dates decide between lists.
"""

from collections import defaultdict
from contextlib import suppress

from arcledger.formats.inputs import Opener
from arcledger.formats.metadata import read_metadata
from arcledger.runtime.problems import UnreadableError
from arcledger.store.entries import Forgotten, StoredFile
from arcledger.store.index import Store


def is_another_download(entry: StoredFile, past: list[StoredFile]) -> bool:
    """Whether these bytes are new since the file last really changed. `past` is the history of its path."""
    for earlier in reversed(past):
        if earlier.sha256 == entry.sha256:
            return False
        if earlier.identity != entry.identity:
            break
    return True


def disputed_lists(store: Store) -> set[str | None]:
    """The `stable_hash` of each stored file whose game id has had more than one list."""
    forgotten = Forgotten(store.history)
    stored = {e.stable_hash: e for e in store.files if e.kind == "metadata" and e.sha256 and e not in forgotten}
    lists, hashes = defaultdict(set), defaultdict(set)
    with Opener() as opener:
        for stable_hash, entry in stored.items():
            with suppress(UnreadableError):
                if (game := read_metadata(opener.document(store.input_of(entry)))).baseline_actions:
                    lists[game.game_id].add(tuple(game.baseline_actions))
                    hashes[game.game_id].add(stable_hash)
    return {stable_hash for game_id, own in hashes.items() if len(lists[game_id]) > 1 for stable_hash in own}
