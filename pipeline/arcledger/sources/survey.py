"""Looking cheaply for what is new in a local source. This changes nothing."""

from collections.abc import Iterator

from arcledger.formats.inputs import Input
from arcledger.runtime.errors import UsageError
from arcledger.sources.clone_memory import Listing, empty_listing, last_listing
from arcledger.sources.discover import DiskFile
from arcledger.sources.downloads import disputed_lists, is_another_download
from arcledger.sources.intake import take_all
from arcledger.sources.local import LocalSource
from arcledger.sources.source_history import SourceHistory
from arcledger.store.entries import Metadata, StoredFile
from arcledger.store.index import Store
from arcledger_schemas.codes import FindingCode


class Survey:
    """Compares a source with the store. A file is opened only if its size or times have changed."""

    def __init__(self, source: LocalSource, store: Store) -> None:
        self.source, self.store, self.history = source, store, SourceHistory(store, source)
        self.before, self.now = last_listing(source), empty_listing(source)
        self.changed: list[Input] = []
        self.spares: list[Input] = []  # Unchanged files whose stored original is damaged.
        self.excluded: list[Input] = []
        self.opened: dict[str, list[Input]] = {}  # The inputs of each file that may have changed.
        self.unopened_with_credentials: list[DiskFile] = []
        self.outrun: dict[str, None] = {}  # The paths that another clone has since changed or removed.
        self._downloaded_again: list[tuple[Input, StoredFile]] = []

    def look(self, damaged: set[str]) -> None:
        """Finds what has changed, and the spares for these originals."""
        if self.source.exists:
            self._compare(list(self._suspects(damaged)), damaged)
        elif not self.history.latest():
            source = self.source
            raise UsageError(f"params.yaml names {source.params.path} under `{source.wanted}`, and it does not exist.")

    def deciding_downloads(self) -> list[Input]:
        """Unchanged metadata with a new date, where dates decide between lists."""
        disputed = disputed_lists(self.store) if self._downloaded_again else set()
        return [item for item, entry in self._downloaded_again if entry.stable_hash in disputed]

    def is_accounted_for(self, path: str, identity: str, *, was_written: bool = False) -> bool:
        """A file that another clone has moved on from is no news, unless it was changed back here."""
        if self.history.holding(path, identity):
            return True
        if not (past := self.history.by_path[path]):
            return False
        # Metadata that was saved anew is pulled, since the lists' own dates say which is the newer.
        if isinstance(past[-1], Metadata) and (was_written or not past[-1].sha256):
            return False
        has_changed_here = self.before is not None and self.before.identities.get(path, identity) != identity
        if has_changed_here or past[-1].clone == self.store.clone or self.source.is_output(path):
            return False
        if is_outrun := any(entry.identity == identity for entry in past):
            self.outrun[path] = None
        return is_outrun

    def _suspects(self, damaged: set[str]) -> Iterator[Input]:
        """The inputs that may differ from the store."""
        before = self.before if self.before and self.before.rules == self.now.rules else Listing("")
        for found in self.source.files():
            stamp, paths = before.files.get(found.path, (None, []))
            if stamp == found.stamp and all(self._is_settled(path, before.identities[path], damaged) for path in paths):
                self.now.identities.update((path, before.identities[path]) for path in paths)
                if found.path in before.with_credentials:
                    self.unopened_with_credentials.append(found)
                    self.now.with_credentials.add(found.path)
            else:
                self.opened[found.path] = self.source.inputs_in(found)
                self.now.with_credentials.add(found.path)  # Until a search finds otherwise.
                items = {item.path: item for item in self.opened[found.path]}
                paths = [path for path in items if not self.source.is_excluded(path)]
                self.excluded += [item for path, item in items.items() if self.source.is_excluded(path)]
                yield from (items[path] for path in paths)
            self.now.files[found.path] = found.stamp, paths

    def _is_settled(self, path: str, identity: str, damaged: set[str]) -> bool:
        """Whether a file that is known to hold `identity` can stay unopened."""
        if not (entry := self.history.holding(path, identity)):
            return self.is_accounted_for(path, identity)
        if isinstance(entry, Metadata):  # Its identity leaves out the date.
            return False
        # A failed read may succeed next time.
        return not (entry.sha256 in damaged or (entry.problem and entry.problem.code == FindingCode.INVALID_JSON))

    def _compare(self, suspects: list[Input], damaged: set[str]) -> None:
        known = [item for item in suspects if self.history.by_path[item.path]]
        hashed = {entry.path: entry for entry in take_all(known, self.source.project, None, "Comparing")}
        for item in suspects:
            entry = hashed.get(item.path)
            if not entry or not self.is_accounted_for(item.path, entry.identity, was_written=True):
                self.changed.append(item)
                continue
            self.now.identities[item.path] = entry.identity
            if (self.history.holding(item.path, entry.identity) or entry).sha256 in damaged:
                self.spares.append(item)
            if isinstance(entry, Metadata) and is_another_download(entry, self.history.by_path[item.path]):
                self._downloaded_again.append((item, entry))
