"""The raw store: compressed originals named by SHA-256, and an index that only grows."""

import hashlib
import os
import platform
import posixpath
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Literal

import msgspec
from msgspec.structs import replace

from arcledger.project.folders import Project
from arcledger.project.history import IndexId, beginnings_of
from arcledger.project.lockfile import Lockfile
from arcledger.project.params import Source
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.problems import Problem
from arcledger.runtime.writing import replacing
from arcledger.store.originals import Location, Originals

Kind = Literal["recording", "log", "scorecard", "config", "metadata", "game-source", "withdrawn", "forgotten"]
type Place = tuple[str, str | None, str, str | None]  # Source, origin, path and edition.

ENVIRONMENT_KINDS = ("metadata", "game-source")
FORMAT = 4
INDEX = "index.jsonl"
INCLUDED = "included.txt"  # The MD5 of each earlier index that the store holds all of, and does not begin with.
OUTPUT = "output"  # The edition of what another DVC stage wrote.
NEVER = datetime.min.replace(tzinfo=UTC)


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a path held when it was pulled. With neither content nor problem, it says that the path is gone.

    A `log` is a file for a mapping. One of the kind `withdrawn` only says which plays an excluded recording holds.
    One of the kind `forgotten` has the hash of an erased original as its path, and in `guids` what other files with
    that play are known by. With `only_at`, the same bytes are still kept for any other place that holds them.
    """

    kind: Kind
    source: str
    path: str
    sha256: str | None = None
    bytes: int = 0
    revision: str | None = None
    problem: Problem | None = None
    origin: str | None = None  # See `origin_of`. The API and the games' folders have none: their name says where.
    is_cut: bool = False  # The content is as much as a cut-off compressed file held.
    as_of: str | None = None  # The state of the play when the API gave this.
    pulled_at: datetime | None = None
    clone: str | None = None  # Tells the clones of a project apart.
    position: int | None = None  # Orders what format 1 stored, which has no times.
    crc32: int | None = None  # Of the compressed original, so that it can be checked without being unpacked.
    edition: str | None = None  # Tells apart the evaluations that one folder has held. See also `OUTPUT`.
    guids: tuple[str, ...] = ()
    only_at: tuple[Place, ...] = ()
    blanking: int | None = None  # The edition of the rules by which its credentials were blanked.

    @property
    def place(self) -> Place:
        return self.source, self.origin, self.path, self.kind if self.kind == "withdrawn" else self.edition

    @property
    def unit(self) -> str:
        """What has editions: a folder of recordings, or a log, which can hold a whole evaluation by itself."""
        return self.path if self.kind == "log" else evaluation_folder(self.path)

    @property
    def identity(self) -> str:
        """Equal for two entries of one place unless it really changed."""
        content = self.revision or self.sha256 or self.problem or self.only_at or None
        return f"{self.kind} {content} {self.is_cut} {self.as_of} {self.guids}"


class Header(msgspec.Struct, frozen=True, omit_defaults=True):
    format: int
    continues: str | None = None  # The MD5 that dvc.lock had for this index before its first line was rewritten.


def origin_of(path: str) -> str:
    """Identifies where a source of recordings points. It is a hash because a URL may hold a secret."""
    return _short_hash(path if Source(path).is_url else posixpath.normpath(path))


def evaluation_folder(path: str) -> str:
    """Duck keeps its logs in `artifacts`, one folder below the rest of its run."""
    return f"/{path.rpartition('/')[0]}".removesuffix("/artifacts")[1:]


def edition_of(files: Iterable[Entry]) -> str:
    """Named after its first files, so that two clones which pull the same folder agree on it."""
    return _short_hash(repr(sorted((entry.path, entry.sha256) for entry in files)))[:8]


class Forgotten:
    """What a history says to forget, each with the signs of its play."""

    def __init__(self, history: Sequence[Entry]) -> None:
        lines = [entry for entry in history if entry.kind == "forgotten"]
        self._everywhere = {line.path: line.guids for line in lines if not line.only_at}
        self._at = {(line.path, place): line.guids for line in lines for place in line.only_at}
        used = {entry.sha256 for entry in history if self._at and (entry.sha256, entry.place) not in self._at}
        unused = {sha256: signs for (sha256, _), signs in self._at.items() if sha256 not in used}
        self.originals = unused | self._everywhere  # These must have no file.

    def __contains__(self, entry: Entry) -> bool:
        return entry.sha256 in self._everywhere or (entry.sha256, entry.place) in self._at

    def signs_of(self, entry: Entry) -> tuple[str, ...]:
        return self._everywhere.get(str(entry.sha256)) or self._at.get((str(entry.sha256), entry.place), ())


def originals_in(history: Sequence[Entry]) -> dict[str, Entry]:
    """The last entry of each hash that must have a file."""
    forgotten = Forgotten(history).originals
    return {entry.sha256: entry for entry in history if entry.sha256 and entry.sha256 not in forgotten}


def crc32_of(location: Location) -> int:
    checksum = 0
    with location.open() as stream:
        while block := stream.read(2**18):
            checksum = zlib.crc32(block, checksum)
    return checksum


def decode_index(text: bytes, name: object) -> tuple[Header, list[Entry]]:
    first, _, lines = _whole_lines(text).partition(b"\n")
    try:
        header = msgspec.json.decode(first, type=Header)
        if header.format > FORMAT:
            raise LedgerError(f"{name} has format {header.format}, and this arcledger reads {FORMAT}. Upgrade it.")
        return header, msgspec.json.Decoder(Entry).decode_lines(lines)
    except msgspec.DecodeError as error:
        raise LedgerError(f"{name} is damaged ({error}). Run `dvc checkout --force data/raw`.") from error


def encode_index(header: Header, entries: Iterable[Entry]) -> bytes:
    return msgspec.json.Encoder().encode_lines([header, *entries])


def included_by(index: bytes, md5s: Collection[str], among: Collection[IndexId]) -> set[IndexId]:
    return beginnings_of(index, among) | {each for each in among if each.md5 in md5s}


def from_format_1(
    entries: list[Entry], lockfile: Lockfile, sources: Mapping[str, Source], clone: str | None = None
) -> list[Entry]:
    """Format 1 did not say where a local source pointed, so its files belong to the path of the last build."""
    paths = {name: source.path for name, source in sources.items()} | lockfile.source_paths
    origins = {name: origin_of(path) for name, path in paths.items()}
    return [
        replace(
            entry,
            position=position,
            clone=clone,
            origin=None if entry.kind in ENVIRONMENT_KINDS else entry.origin or origins.get(entry.source),
        )
        for position, entry in enumerate(entries, 1)
    ]


class Store:
    """`history` is oldest first. `latest` has the last entry of each place."""

    def __init__(self, project: Project, lockfile: Lockfile | None = None) -> None:
        self.project = project
        self.root, self.scratch = project.data("raw"), project.scratch
        self.index, self.originals = self.root / INDEX, Originals(self.root, self.scratch)
        self.clone = _short_hash(f"{platform.node()} {project.root}")[:8]
        self.header, self.history = Header(FORMAT), list[Entry]()
        if self.index.exists():
            self.header, self.history = decode_index(self.index.read_bytes(), self.index)
        self.stored_format, self.continues = self.header.format, self.header.continues
        if self.stored_format < FORMAT:
            lockfile = lockfile or Lockfile.read(project.root)
            self.header = Header(FORMAT, lockfile.index[0] if lockfile.index else None)
            if self.stored_format == 1:
                self.history = from_format_1(self.history, lockfile, project.params.recordings, self.clone)
        self.latest = {entry.place: entry for entry in self.history}
        self._is_written = self.index.exists() and self.stored_format == FORMAT
        self._can_append = False
        self.appended: list[Entry] = []  # What this process has pulled.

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

    def rewrite(self, history: list[Entry]) -> None:
        self.history, self.latest = history, {entry.place: entry for entry in history}
        self._can_append = False
        self._write([])

    def is_news(self, entry: Entry) -> bool:
        known = self.latest.get(entry.place)
        return known is None or known.identity != entry.identity

    def append(self, entries: Iterable[Entry], *, always: bool = False) -> list[Entry]:
        """Records the entries that are news, whose originals must be stored already, and returns them."""
        last = (self.history[-1].pulled_at if self.history else None) or NEVER
        # Times only rise, whatever the clock does, because a merge orders the entries by them.
        start = max(datetime.now(UTC), last + timedelta(microseconds=1))
        last_of_each = {entry.place: entry for entry in entries}.values()
        news = [
            replace(entry, pulled_at=start + timedelta(microseconds=number), clone=self.clone, position=None)
            for number, entry in enumerate(last_of_each if always else filter(self.is_news, last_of_each))
        ]
        self.extend(news)
        self.appended += news
        return news

    def extend(self, entries: list[Entry]) -> None:
        """Records the entries as they are."""
        if entries or not self._is_written:
            self._write(entries)
            self.history += entries
            self.latest |= {entry.place: entry for entry in entries}

    def _write(self, news: list[Entry]) -> None:
        can_append, self._can_append = self._can_append, False
        if can_append:
            with self.index.open("ab") as file:
                file.write(msgspec.json.Encoder().encode_lines(news))
                file.flush()
                os.fsync(file.fileno())
        else:
            # The file may be a link into DVC's cache, be in an earlier format, or end in half a line.
            with replacing(self.index, self.scratch, durable=True) as draft:
                draft.write_bytes(encode_index(self.header, self.history + news))
        self._is_written = self._can_append = True


def _whole_lines(text: bytes) -> bytes:
    """A kill or a full disk can leave half of the last line, whose file is then pulled again."""
    return text[: text.rfind(b"\n") + 1]


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
