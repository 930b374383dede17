"""The raw store: compressed originals named by SHA-256, and an index that only grows."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from arcledger.runtime.atomic import replacing
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.problems import Problem

Kind = Literal["recording", "scorecard", "config", "metadata", "game-source"]

FORMAT = 1
INDEX = "index.jsonl"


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


def object_file(root: Path, sha256: str) -> str:
    return f"{root}/objects/{sha256[:2]}/{sha256}.zst"
