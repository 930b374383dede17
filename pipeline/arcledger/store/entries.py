"""The lines of the store's index. Each kind has its own type, and its fields stand in the order of the file."""

import hashlib
import posixpath
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, ClassVar, Self

import msgspec

from arcledger.formats.kinds import Kind
from arcledger.project.params import Source
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.problems import Problem

type Place = tuple[str, str | None, str, str | None]  # A source, its key, a path and an edition.
FORMAT = 4
OUTPUT = "output"  # The edition of what another DVC stage wrote.
NEVER = datetime.min.replace(tzinfo=UTC)


class Header(msgspec.Struct, frozen=True, omit_defaults=True):
    format: int
    continues: str | None = None  # The MD5 that dvc.lock had for this index before its first line was rewritten.


class _Line(msgspec.Struct, frozen=True, omit_defaults=True, tag_field="kind"):
    pass


class StoredFile(_Line, frozen=True):
    """What a path held when it was pulled. With neither content nor problem, it says that the path is gone."""

    kind: ClassVar[Kind]
    source: str
    path: str
    sha256: str | None = None
    bytes: int = 0
    # A hash without what may differ between two pulls of one file: a download's date, or a credential.
    stable_hash: str | None = msgspec.field(default=None, name="revision")
    problem: Problem | None = None
    source_key: str | None = msgspec.field(default=None, name="origin")  # See `key_of_source`.
    is_cut: bool = False  # The content is as much as a cut-off compressed file held.
    as_of: str | None = None  # The state of the play when the API gave this.
    pulled_at: datetime | None = None
    clone: str | None = None  # Tells the clones of a ledger apart.
    position: int | None = None  # Orders what format 1 stored, which has no times.
    crc32: int | None = None  # Of the compressed original, so that it can be checked without being unpacked.
    edition: str | None = None  # Tells apart the evaluations that one folder has held. See also `OUTPUT`.
    blanking: int | None = None  # The edition of the rules by which its credentials were blanked.

    @property
    def place(self) -> Place:
        return self.source, self.source_key, self.path, self.edition

    @property
    def unit(self) -> str:
        """What has editions."""
        return evaluation_folder(self.path)

    @property
    def identity(self) -> str:
        """Equal for two entries of one place unless it really changed. Clones remember it, so its text must stay."""
        return f"{self.kind} {self.stable_hash or self.sha256 or self.problem} {self.is_cut} {self.as_of} ()"

    @property
    def exists(self) -> bool:
        return bool(self.sha256 or self.problem)

    def gone(self) -> Self:
        return type(self)(self.source, self.path, source_key=self.source_key, edition=self.edition)


class Recording(StoredFile, frozen=True, tag="recording"):
    kind = "recording"


class Log(StoredFile, frozen=True, tag="log"):
    kind = "log"

    @property
    def unit(self) -> str:
        """A log can hold a whole evaluation by itself."""
        return self.path


class CardFile(StoredFile, frozen=True, tag="scorecard"):
    kind = "scorecard"


class SettingsFile(StoredFile, frozen=True, tag="config"):
    kind = "config"


class Metadata(StoredFile, frozen=True, tag="metadata"):
    kind = "metadata"


class GameSource(StoredFile, frozen=True, tag="game-source"):
    kind = "game-source"


class Withdrawal(_Line, frozen=True, tag="withdrawn"):
    """Which plays an excluded recording holds, so that no card brings them back."""

    source: str
    path: str
    source_key: str | None = msgspec.field(default=None, name="origin")
    pulled_at: datetime | None = None
    clone: str | None = None
    signs: tuple[str, ...] = msgspec.field(default=(), name="guids")

    @property
    def place(self) -> Place:
        return self.source, self.source_key, self.path, "withdrawn"

    @property
    def identity(self) -> str:
        return repr(self.signs)


class Erasure(_Line, frozen=True, tag="forgotten"):
    """An original was forgotten. With `only_at`, the same bytes are still kept for any other place that holds them."""

    source: str  # Empty, and there because every line has one.
    original: str = msgspec.field(name="path")  # Its hash.
    pulled_at: datetime | None = None
    clone: str | None = None
    signs: tuple[str, ...] = msgspec.field(default=(), name="guids")  # What other files of its play are known by.
    only_at: tuple[Place, ...] = ()

    @property
    def place(self) -> Place:
        return self.source, None, self.original, None

    @property
    def identity(self) -> str:
        return repr((self.signs, self.only_at))


if TYPE_CHECKING:
    type Entry = StoredFile | Withdrawal | Erasure
else:  # A decoder needs each type that has a tag.
    Entry = Recording | Log | CardFile | SettingsFile | Metadata | GameSource | Withdrawal | Erasure
FILE_TYPES = {each.kind: each for each in (Recording, Log, CardFile, SettingsFile, Metadata, GameSource)}


def decode_index(text: bytes, name: object) -> tuple[Header, list[Entry]]:
    # A kill or a full disk can leave half of the last line, whose file is then pulled again.
    first, _, lines = text[: text.rfind(b"\n") + 1].partition(b"\n")
    try:
        header = msgspec.json.decode(first, type=Header)
        if header.format > FORMAT:
            raise LedgerError(f"{name} has format {header.format}, and this arcledger reads {FORMAT}. Upgrade it.")
        return header, msgspec.json.Decoder(Entry).decode_lines(lines)
    except msgspec.DecodeError as error:
        raise LedgerError(f"{name} is damaged ({error}). Run `dvc checkout --force data/raw`.") from error


def encode_index(header: Header, entries: Iterable[Entry]) -> bytes:
    return msgspec.json.Encoder().encode_lines([header, *entries])


def files_among(entries: Iterable[Entry]) -> list[StoredFile]:
    return [entry for entry in entries if isinstance(entry, StoredFile)]


def without_outputs(entries: Iterable[Entry]) -> list[Entry]:
    """What another stage wrote follows DVC, which has it."""
    return [entry for entry in entries if not isinstance(entry, StoredFile) or entry.edition != OUTPUT]


class Forgotten:
    """What a history says to forget, each with the signs of its play."""

    def __init__(self, history: Sequence[Entry]) -> None:
        erasures = [entry for entry in history if isinstance(entry, Erasure)]
        self._everywhere = {each.original: each.signs for each in erasures if not each.only_at}
        self._at = {(each.original, place): each.signs for each in erasures for place in each.only_at}
        files = files_among(history) if self._at else []
        used = {file.sha256 for file in files if (file.sha256, file.place) not in self._at}
        unused = {sha256: signs for (sha256, _), signs in self._at.items() if sha256 not in used}
        self.originals = unused | self._everywhere  # These must have no file.

    def __bool__(self) -> bool:
        return bool(self._everywhere or self._at)

    def __contains__(self, file: StoredFile) -> bool:
        return file.sha256 in self._everywhere or (file.sha256, file.place) in self._at

    def signs_of(self, file: StoredFile) -> tuple[str, ...]:
        return self._everywhere.get(str(file.sha256)) or self._at.get((str(file.sha256), file.place), ())


def originals_in(history: Sequence[Entry]) -> dict[str, StoredFile]:
    """The last entry of each hash that must have a file."""
    forgotten = Forgotten(history).originals
    return {file.sha256: file for file in files_among(history) if file.sha256 and file.sha256 not in forgotten}


def originals_needed(entries: Sequence[Entry], history: Sequence[Entry]) -> set[str]:
    """Those of the entries that the history has not forgotten."""
    return originals_in([*history, *entries]).keys() & {str(file.sha256) for file in files_among(entries)}


def key_of_source(path: str) -> str:
    """Identifies where a source of recordings points. It is a hash because a URL may hold a secret.

    The API and the games' folders have none, since their name says where.
    """
    return short_hash(path if Source(path).is_url else posixpath.normpath(path))


def evaluation_folder(path: str) -> str:
    """Duck keeps its logs in `artifacts`, one folder below the rest of its run."""
    return f"/{path.rpartition('/')[0]}".removesuffix("/artifacts")[1:]


def edition_of(files: Iterable[StoredFile]) -> str:
    """Named after its first files, so that two clones which pull the same folder agree on it."""
    return short_hash(repr(sorted((file.path, file.sha256) for file in files)))[:8]


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
