"""The raw store: compressed originals named by SHA-256, and an index that only grows."""

import os
import platform
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime, timedelta

import msgspec
from msgspec.structs import replace

from arcledger.formats.inputs import Input
from arcledger.project.folders import Project
from arcledger.project.history import IndexId, beginnings_of
from arcledger.project.lockfile import Lockfile
from arcledger.runtime.credentials import EDITION
from arcledger.runtime.writing import replacing
from arcledger.sameness.files import are_two_plays
from arcledger.store.entries import (
    FORMAT,
    NEVER,
    Entry,
    Header,
    Metadata,
    Place,
    StoredFile,
    decode_index,
    encode_index,
    files_among,
    short_hash,
)
from arcledger.store.migrations import upgraded_header, upgraded_history
from arcledger.store.originals import Originals

INDEX = "index.jsonl"
INCLUDED = "included.txt"  # The MD5 of each earlier index that the store holds all of, and does not begin with.


def included_by(index: bytes, md5s: Collection[str], among: Collection[IndexId]) -> set[IndexId]:
    return beginnings_of(index, among) | {each for each in among if each.md5 in md5s}


class Store:
    def __init__(self, project: Project, lockfile: Lockfile | None = None) -> None:
        self.project = project
        self.root, self.scratch = project.data("raw"), project.scratch
        self.index, self.originals = self.root / INDEX, Originals(self.root, self.scratch)
        self.clone = short_hash(f"{platform.node()} {project.root}")[:8]
        self.header, history = Header(FORMAT), list[Entry]()
        if self.index.exists():
            self.header, history = decode_index(self.index.read_bytes(), self.index)
        self.stored_format, self.continues = self.header.format, self.header.continues
        if self.stored_format < FORMAT:
            self.header = upgraded_header(lockfile := lockfile or Lockfile.read(project.root))
            history = upgraded_history(self.stored_format, history, lockfile, project, self.clone)
        self._is_written = self.index.exists() and self.stored_format == FORMAT
        self.appended: list[Entry] = []  # What this process has pulled.
        self._start_from(history)

    def _start_from(self, history: Sequence[Entry]) -> None:
        self.history: list[Entry] = []  # Oldest first.
        self.files: list[StoredFile] = []  # The files among those.
        self.latest: dict[Place, StoredFile] = {}  # The last file of each place.
        self._last: dict[Place, Entry] = {}
        self._can_append = False
        self._note(history)

    def _note(self, entries: Sequence[Entry]) -> None:
        last = {entry.place: entry for entry in entries}
        self.history += entries
        self.files += files_among(entries)
        self.latest |= {place: entry for place, entry in last.items() if isinstance(entry, StoredFile)}
        self._last |= last

    def input_of(self, file: StoredFile, *, is_present: bool = True) -> Input:
        on_disk, span = self.originals.locate(file.sha256) if file.sha256 else ("", None)
        return Input(
            file.kind,
            file.source,
            file.path,
            on_disk,
            file.bytes,
            pack_span=span,
            sha256=file.sha256,
            problem=file.problem,
            is_present=is_present,
            pulled_at=file.pulled_at if isinstance(file, Metadata) else None,
            is_cut=file.is_cut,
            is_searched=file.blanking == EDITION,
        )

    def are_two_plays(self, old: StoredFile, new: StoredFile) -> bool:
        """Of two contents of one path. The API names each play by its id, and games' files are no plays."""
        return old.source_key is not None and are_two_plays(self.input_of(old), self.input_of(new), self.project)

    @property
    def text(self) -> bytes:
        """The index as it lies on disk."""
        return self.index.read_bytes() if self.index.exists() else b""

    def includes(self, among: Collection[IndexId]) -> set[IndexId]:
        """Those of which the store is known to hold every entry."""
        return included_by(self.text, self._included() | {str(self.continues)}, among)

    def note_included(self, indexes: Iterable[IndexId]) -> None:
        if (md5s := self._included() | {each.md5 for each in indexes}) != self._included():
            with replacing(self.root / INCLUDED, self.scratch, durable=True) as draft:
                draft.write_text("".join(f"{md5}\n" for md5 in sorted(md5s)), newline="\n")

    def _included(self) -> set[str]:
        file = self.root / INCLUDED
        return set(file.read_text(errors="replace").split()) if file.exists() else set()

    def rewrite(self, history: Sequence[Entry]) -> None:
        self._start_from(history)
        self._write([])

    def is_news(self, entry: Entry) -> bool:
        known = self._last.get(entry.place)
        return known is None or known.identity != entry.identity

    def append[Line: Entry](self, entries: Iterable[Line], *, always: bool = False) -> list[Line]:
        """Records the entries that are news, whose originals must be stored already, and returns them."""
        last = (self.history[-1].pulled_at if self.history else None) or NEVER
        # Times only rise, whatever the clock does, because a merge orders the entries by them.
        start = max(datetime.now(UTC), last + timedelta(microseconds=1))
        last_of_each = {entry.place: entry for entry in entries}.values()
        news = [
            replace(entry, pulled_at=start + timedelta(microseconds=number), clone=self.clone)
            for number, entry in enumerate(last_of_each if always else filter(self.is_news, last_of_each))
        ]
        if news or not self._is_written:
            self._write(news)
            self._note(news)
        self.appended += news
        return news

    def _write(self, news: Sequence[Entry]) -> None:
        can_append, self._can_append = self._can_append, False
        if can_append:
            with self.index.open("ab") as file:
                file.write(msgspec.json.Encoder().encode_lines(news))
                file.flush()
                os.fsync(file.fileno())
        else:
            # The file may be a link into DVC's cache, be in an earlier format, or end in half a line.
            with replacing(self.index, self.scratch, durable=True) as draft:
                draft.write_bytes(encode_index(self.header, [*self.history, *news]))
        self._is_written = self._can_append = True
