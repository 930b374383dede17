"""Opening inputs: plain or compressed files, and the members of archives."""

import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

import msgspec
import numpy as np
from xopen import xopen

from arcledger.read import limits
from arcledger.runtime.problems import Problem, UnreadableError
from arcledger.store.index import Kind

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["Input", "Opener", "as_finding", "blocks", "decompressed", "whole_document", "zstd"]

_BLOCK_BYTES = 2**18  # Small enough for the frame check to work within the processor's cache.
_BUFFER_BYTES = 2**16
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile, tarfile.TarError)


class Input(msgspec.Struct, frozen=True):
    kind: Kind
    source: str
    path: str  # As findings and tables show it.
    file: str  # On disk.
    size: int  # Unpacked; an estimate for a compressed file.
    member: str | None = None
    tar_span: tuple[int, int] | None = None  # The member's offset and length.
    sha256: str | None = None  # Known beforehand for what comes from the store.
    problem: Problem | None = None
    prefix: str = ""  # The start of `path` that only says where the source is.
    is_present: bool = True  # False for a game's file that is only history: replaced, deleted or of a former source.
    is_cut: bool = False  # The stored content came from a compressed file that was cut off.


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
        raise UnreadableError("invalid-json", f"the {what} is unreadable or damaged: {reason}") from error


def decompressed(file: Path | IO[bytes]) -> IO[bytes]:
    return cast(IO[bytes], xopen(file, "rb", threads=0))


class Opener(ExitStack):
    """Opens inputs, keeping the current archive open so that its members cost one pass."""

    def __init__(self) -> None:
        super().__init__()
        self._file: str | None = None
        self._archive: zipfile.ZipFile | tarfile.TarFile | None = None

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

    def blocks(self, item: Input) -> Iterator[tuple[int, bytes]]:
        """The input's unpacked content as whole lines, a block at a time, each with its first line's number."""
        if item.problem:
            raise UnreadableError(item.problem.code, item.problem.message, item.problem.line)
        with (
            as_finding(),
            Path(item.file).open("rb", _BUFFER_BYTES) if item.member is None else self._member(item) as packed,
            decompressed(packed) as stream,
        ):
            yield from blocks(stream)

    def jsonl(self, item: Input) -> Iterator[tuple[int, bytes]]:
        """As `blocks`, for a recording: one JSON object a line, however the file was laid out."""
        return self.blocks(item)

    def document(self, item: Input) -> bytes:
        """The whole content of a file that is not read by lines."""
        return whole_document(self.blocks(item))


def whole_document(parts: Iterable[tuple[int, bytes]]) -> bytes:
    content = io.BytesIO()
    for _, block in parts:
        if content.write(block) and content.tell() > limits.DOCUMENT_BYTES:
            raise UnreadableError("too-large", f"the file is over {limits.DOCUMENT_BYTES >> 20} MB, the limit")
    return content.getvalue()


def blocks(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    line, size = 1, 0
    while head := stream.read(_BLOCK_BYTES):
        tail = stream.readline(limits.LINE_BYTES + 1)
        whole_lines = int(np.count_nonzero(np.frombuffer(head, np.uint8) == ord("\n")))
        if len(head) - head.rfind(b"\n") - 1 + len(tail) > limits.LINE_BYTES:
            raise UnreadableError(
                "too-large", f"the line is over {limits.LINE_BYTES >> 20} MB, the limit", line + whole_lines
            )
        first, line, size = line, line + whole_lines + bool(tail), size + len(head) + len(tail)
        if line - 1 > limits.FILE_LINES:
            raise UnreadableError("too-large", f"the file has over {limits.FILE_LINES:,} lines, the limit")
        if size > limits.FILE_BYTES:
            raise UnreadableError("too-large", f"the file unpacks to over {limits.FILE_BYTES >> 30} GB, the limit")
        yield first, head + tail
