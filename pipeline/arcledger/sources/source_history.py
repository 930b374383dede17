"""What the store has of one local source."""

from collections import defaultdict
from collections.abc import Iterable

from arcledger.formats.kinds import ENVIRONMENT_KINDS
from arcledger.sources.local import LocalSource
from arcledger.store.entries import StoredFile
from arcledger.store.index import Store


class SourceHistory:
    def __init__(self, store: Store, source: LocalSource) -> None:
        self._store, self._source = store, source
        self.by_path: dict[str, list[StoredFile]] = defaultdict(list)  # Oldest first.
        self._note(self.all())

    def all(self) -> list[StoredFile]:
        return self._own(self._store.files)

    def latest(self) -> list[StoredFile]:
        return self._own(self._store.latest.values())

    def holding(self, path: str, identity: str | None) -> StoredFile | None:
        """The entry by which some edition holds this content at this path now."""
        for entry in reversed(self.by_path[path]):
            if entry.identity == identity and self._store.latest[entry.place] is entry:
                return entry
        return None

    def append(self, entries: Iterable[StoredFile]) -> list[StoredFile]:
        self._note(news := self._store.append(entries))
        return news

    def _own(self, entries: Iterable[StoredFile]) -> list[StoredFile]:
        source = self._source
        named = (entry for entry in entries if entry.source == source.name and entry.source_key == source.key)
        return [entry for entry in named if (entry.kind in ENVIRONMENT_KINDS) == source.is_of_games]

    def _note(self, entries: list[StoredFile]) -> None:
        for entry in entries:
            self.by_path[entry.path].append(entry)
