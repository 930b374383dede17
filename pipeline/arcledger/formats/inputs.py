"""Opening inputs: plain or compressed files, and the members of archives."""

import codecs
import gzip
import io
import json
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import IO, Any, cast

import msgspec
from xopen import xopen

from arcledger.formats import limits
from arcledger.formats.kinds import Kind
from arcledger.formats.layouts import Block, blocks
from arcledger.formats.locations import BUFFER_BYTES, Location
from arcledger.runtime.credentials import Tokens, tokens_in_environment, without_credentials
from arcledger.runtime.problems import CutOffError, Problem, UnreadableError
from arcledger_schemas.codes import FindingCode

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["zstd"]

CUT_OFF = Problem(FindingCode.TRUNCATED_TAIL, "the compressed file is cut off, expected the rest of it")
_ARCHIVE_SIGNS = {".zip": (0, b"PK\x03\x04"), ".tar": (257, b"ustar")}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile, tarfile.TarError)


class WrittenOut(msgspec.Struct, frozen=True, omit_defaults=True):
    """The making of a play that arcledger wrote out: from a mapping's rows, from Duck's history, or by the engine."""

    writer: str
    originals: tuple[str, ...]  # The hashes of the user's files.
    game_id: str | None = None
    mapping_hash: str | None = None
    scorecard: str | None = None  # As the mapping names it.
    duck_pass: int | None = None
    agent: str | None = None
    model: str | None = None
    commit: str | None = None

    @property
    def is_part_of_a_file(self) -> bool:
        """Its path is then that file's, a `#`, and its own name."""
        return self.duck_pass is not None or bool(self.mapping_hash and self.game_id)


class Input(msgspec.Struct, frozen=True):
    kind: Kind
    source: str
    path: str  # As findings and tables show it.
    file: str  # On disk.
    size: int  # Unpacked; an estimate for a compressed file.
    member: str | None = None
    tar_span: tuple[int, int] | None = None  # The member's offset and length.
    pack_span: tuple[int, int] | None = None  # The same for an original in one of the store's packs.
    sha256: str | None = None  # Known beforehand for what comes from the store.
    problem: Problem | None = None
    prefix: str = ""  # The start of `path` that only says where the source is.
    is_present: bool = True  # False for a game's file that is only history: replaced, deleted or of a former source.
    pulled_at: datetime | None = None  # Of metadata in a ledger.
    is_cut: bool = False  # The stored content came from a compressed file that was cut off.
    continued_in: "tuple[Input, ...]" = ()  # The later parts of a session that is split over files.
    is_alone: bool = False  # It is the only input in its archive.
    earlier: tuple[str, int] | None = None  # For a file that is shown as in `run~1`: its real path, and that number.
    suffixes: tuple[str, ...] = ()  # Name its evaluation, if its folder has held several: `~2` and `~3f2a9c1b`.
    is_left_over: bool = False  # An earlier evaluation in its folder has this very file.
    written_out: WrittenOut | None = None
    # A play keeps its `sha256` when the engine adds the results. These then say what `file` holds, and how it fared.
    played_hash: str | None = None
    judgement: bytes | None = None
    is_searched: bool = False  # It is known to name no credential.
    known_tokens: Tokens = frozenset()  # Credentials that other files name. They must never be written out.

    @property
    def path_in_source(self) -> str:
        return self.earlier[0] if self.earlier else self.path.removeprefix(self.prefix)

    @property
    def path_of_file(self) -> str:
        """For one of several plays in a file, that file's path."""
        return self.path.rpartition("#")[0] if self.written_out and self.written_out.is_part_of_a_file else self.path

    @property
    def is_read_by_lines(self) -> bool:
        return self.kind in {"recording", "log"}


@contextmanager
def as_finding(what: str = "file") -> Iterator[None]:
    """Turns the errors of a damaged or forbidden file into an `UnreadableError`."""
    try:
        yield
    except Exception as error:
        # isal and zlib-ng have error classes of their own, and zipfile refuses encryption with RuntimeError.
        is_codec_error = type(error).__module__.startswith(("isal", "zlib_ng", "igzip"))
        if not (is_codec_error or isinstance(error, (*_DAMAGE, RuntimeError, UnicodeError))):
            raise
        reason = getattr(error, "strerror", None) or str(error)
        raise UnreadableError(FindingCode.INVALID_JSON, f"the {what} is unreadable or damaged: {reason}") from error


def decompressed(file: Path | IO[bytes]) -> IO[bytes]:
    return cast(IO[bytes], xopen(file, "rb", threads=0))


class _UpToTheCut(io.RawIOBase):
    """Ends a compressed stream where it was cut off. One that gives nothing before the cut is just damaged."""

    def __init__(self, stream: Any) -> None:
        self._read = getattr(stream, "raw", stream).read1
        self._has_content = self.is_cut = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            content = self._read(len(buffer))
        except EOFError:
            if not self._has_content:
                raise
            content, self.is_cut = b"", True
        self._has_content = True
        buffer[: len(content)] = content
        return len(content)


def _in_utf_8(stream: Any, item: Input) -> IO[bytes]:
    """PowerShell writes UTF-16. What is stored was recoded on its way in, and must keep its hash."""
    encoding = "utf-8" if item.sha256 else json.detect_encoding(stream.peek(4)[:4])
    return cast(IO[bytes], stream if encoding.startswith("utf-8") else codecs.EncodedFile(stream, "utf-8", encoding))


class Opener(ExitStack):
    """Opens inputs, keeping the current archive open so that its members cost one pass."""

    def __init__(self) -> None:
        super().__init__()
        self._file: str | None = None
        self._archive: zipfile.ZipFile | tarfile.TarFile | None = None

    @cached_property
    def _own_tokens(self) -> Tokens:
        return tokens_in_environment()

    def blanked(self, item: Input, content: bytes) -> bytes:
        """Some of the input's content, without credentials."""
        # A part that was stored earlier than the first may have been blanked by other rules.
        is_searched = all(part.is_searched for part in (item, *item.continued_in))
        return without_credentials(content, item.kind, self._own_tokens | item.known_tokens, is_searched=is_searched)

    @contextmanager
    def _member(self, item: Input) -> Iterator[IO[bytes]]:
        if self._file != item.file:
            self.close()
            self._file = None
            if item.tar_span:
                self._archive = tarfile.TarFile(fileobj=self.enter_context(decompressed(Path(item.file))))
            else:
                self._archive = self.enter_context(zipfile.ZipFile(item.file))
            self._file = item.file
        if isinstance(self._archive, zipfile.ZipFile):
            yield self._archive.open(str(item.member))
        elif self._archive and item.tar_span:
            header = tarfile.TarInfo(str(item.member))
            header.offset_data, header.size = item.tar_span
            yield cast(IO[bytes], self._archive.extractfile(header))

    def read(self, item: Input) -> Iterator[Block]:
        """The input's unpacked content. If its end is cut off, `CutOffError` follows all that could be read."""
        return self._joined(item) if item.continued_in else self._blocks_of(item)

    def _joined(self, item: Input) -> Iterator[Block]:
        """As `cat` would join the parts, except that a whole last line gets its line end."""
        line, begun = 1, b""
        for part in (item, *item.continued_in):
            with suppress(CutOffError):
                for block in self._blocks_of(part):
                    text = begun + block.lines
                    whole, end, begun = (text + b"\n" if text.endswith(b"}") else text).rpartition(b"\n")
                    yield Block(line, whole + end, whole + end)
                    line += whole.count(b"\n") + len(end)
        yield Block(line, begun, begun)

    @contextmanager
    def stream(self, item: Input) -> Iterator[IO[bytes]]:
        """The input's unpacked content, in UTF-8. If a recording was cut off, `CutOffError` ends the block."""
        if item.problem:
            raise UnreadableError(item.problem.code, item.problem.message, item.problem.line)
        with (
            as_finding(),
            Location(item.file, item.pack_span).open() if item.member is None else self._member(item) as packed,
            decompressed(packed) as stream,
        ):
            if item.kind != "recording" or stream is packed:
                yield _in_utf_8(stream, item)
                return
            # The faster gzip library drops its last buffer when it meets a cut.
            salvage = _UpToTheCut(gzip.GzipFile(fileobj=packed) if isinstance(stream, gzip.GzipFile) else stream)
            yield _in_utf_8(io.BufferedReader(salvage, BUFFER_BYTES), item)
            if salvage.is_cut:
                raise CutOffError(CUT_OFF.code, CUT_OFF.message)

    def _blocks_of(self, item: Input) -> Iterator[Block]:
        with self.stream(item) as stream:
            yield from blocks(stream, may_be_spread=item.kind == "recording")

    def blocks(self, item: Input) -> Iterator[tuple[int, bytes]]:
        """The content as it is, a block at a time, each with its first line's number."""
        return ((block.first_line, block.raw) for block in self.read(item))

    def jsonl(self, item: Input) -> Iterator[tuple[int, bytes]]:
        """As `blocks`, for a recording: one JSON object a line, as far as it goes, and without credentials."""
        with suppress(CutOffError):
            for block in self.read(item):
                if block.lines:
                    yield block.first_line, self.blanked(item, block.lines)

    def document(self, item: Input) -> bytes:
        """The whole content of a file that is not read by lines, without credentials."""
        return self.blanked(item, whole_document(self.blocks(item)))


def whole_document(parts: Iterable[tuple[int, bytes]]) -> bytes:
    content = io.BytesIO()
    for _, block in parts:
        if content.write(block) and content.tell() > limits.DOCUMENT_BYTES:
            raise UnreadableError(
                FindingCode.TOO_LARGE, f"the file is over {limits.DOCUMENT_BYTES >> 20} MB, the limit"
            )
    return content.getvalue()


def archive_ending(location: Location) -> str:
    """The ending that its content calls for, or nothing if it is no archive."""
    with suppress(UnreadableError), as_finding(), location.open() as packed, decompressed(packed) as stream:
        start = stream.read(512)
        return next((ending for ending, (offset, sign) in _ARCHIVE_SIGNS.items() if start.startswith(sign, offset)), "")
    return ""
