"""The raw store: compressed originals named by SHA-256, and an index that only grows."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import msgspec

from arcledger.atomic import draft_in, publish, replacing
from arcledger.errors import LedgerError
from arcledger.read.inputs import Input, Kind, Opener, zstd
from arcledger.read.jobs import Part
from arcledger.read.metadata import revision_of
from arcledger.read.problems import Problem, UnreadableError

FORMAT = 1
INDEX = "index.jsonl"

# The store is pushed and shared, so what identifies a user is blanked on the way in.
_STRING = rb'"\s*:\s*)"(?:[^"\\\n]|\\.)*"'
_PRIVATE: dict[Kind, re.Pattern[bytes]] = {
    "recording": re.compile(rb'("api_key' + _STRING),
    "metadata": re.compile(rb'("api_key' + _STRING),
    "scorecard": re.compile(rb'("(?:api_key|user_name|user_id)' + _STRING),
}


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a path held when it was pulled. With neither content nor problem, it says that the path is gone."""

    kind: Kind
    source: str
    path: str
    sha256: str | None = None
    bytes: int = 0
    revision: str | None = None
    problem: Problem | None = None
    origin: str | None = None  # Identifies the URL of a download, which may itself hold a secret.

    @property
    def identity(self) -> str:
        """Equal for two entries of one path unless it really changed."""
        return f"{self.revision or self.sha256 or self.problem} {self.origin}"


class _Header(msgspec.Struct):
    format: int


class Store:
    def __init__(self, root: Path, scratch: Path) -> None:
        self.root, self.scratch = root, scratch
        self.index = root / INDEX
        self.history: list[Entry] = self._read_index() if self.index.exists() else []
        self.latest = {(entry.source, entry.path): entry for entry in self.history}

    def _read_index(self) -> list[Entry]:
        header, _, entries = self.index.read_bytes().partition(b"\n")
        try:
            found = msgspec.json.decode(header, type=_Header).format
            if found > FORMAT:
                raise LedgerError(f"{self.root} has format {found}, and this arcledger reads {FORMAT}. Upgrade it.")
            return msgspec.json.Decoder(Entry).decode_lines(entries)
        except msgspec.DecodeError as error:
            raise LedgerError(f"{self.index} is damaged ({error}). Run `dvc checkout --force data/raw`.") from error

    def is_news(self, entry: Entry) -> bool:
        known = self.latest.get((entry.source, entry.path))
        return known is None or known.identity != entry.identity

    def append(self, entries: Iterable[Entry]) -> int:
        """Records the entries that are news, whose originals must be stored already. Returns their number."""
        news = []
        for entry in {(entry.source, entry.path): entry for entry in entries}.values():
            if self.is_news(entry):
                news.append(entry)
                self.latest[entry.source, entry.path] = entry
        if news or not self.index.exists():
            before = self.index.read_bytes() if self.index.exists() else msgspec.json.encode(_Header(FORMAT)) + b"\n"
            with replacing(self.index, self.scratch, durable=True) as draft:
                draft.write_bytes(before + msgspec.json.Encoder().encode_lines(news))
            self.history += news
        return len(news)

    def as_input(self, entry: Entry) -> Input:
        file = object_file(self.root, entry.sha256) if entry.sha256 else ""
        return Input(
            entry.kind, entry.source, entry.path, file, entry.bytes, sha256=entry.sha256, problem=entry.problem
        )


def object_file(root: Path, sha256: str) -> str:
    return f"{root}/objects/{sha256[:2]}/{sha256}.zst"


def take(job: list[Part], into: tuple[Path, Path] | None = None) -> list[Entry]:
    """Describes each input and, given a store's root and a scratch folder, stores its original."""
    with Opener() as opener:
        return [_take_one(part.item, opener, into) for part in job]


def _take_one(item: Input, opener: Opener, into: tuple[Path, Path] | None) -> Entry:
    digest, size, revision = hashlib.sha256(), 0, None
    private = None if item.sha256 else _PRIVATE.get(item.kind)  # What is stored already is hashed as it is.
    with ExitStack() as cleanup:
        draft = cleanup.enter_context(draft_in(into[1])) if into else None
        try:
            with ExitStack() as writing:
                packed = writing.enter_context(zstd.open(draft, "wb")) if draft else None
                if packed:
                    packed.write(b"")  # Without a write, an empty original would not be a zstd file.
                for _, block in opener.blocks(item) if item.kind == "recording" else [(1, opener.document(item))]:
                    kept = private.sub(rb"\1null", block) if private else block
                    revision = revision_of(kept) if item.kind == "metadata" else None
                    digest.update(kept)
                    size += len(kept)
                    if packed:
                        packed.write(kept)
        except UnreadableError as error:
            return Entry(item.kind, item.source, item.path, problem=error.problem)
        if into and draft and not (target := Path(object_file(into[0], digest.hexdigest()))).exists():
            publish(draft, target, durable=True)
    return Entry(item.kind, item.source, item.path, digest.hexdigest(), size, revision)
