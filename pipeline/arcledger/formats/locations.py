"""Where a file's bytes lie: in a file of their own, or in a stretch of a pack."""

import hashlib
import io
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple, cast

from xopen import xopen

BUFFER_BYTES = 2**16


class Location(NamedTuple):
    file: str
    span: tuple[int, int] | None = None  # The offset and the length, in a pack.

    def open(self) -> IO[bytes]:
        """The original, still compressed."""
        stream = Path(self.file).open("rb", BUFFER_BYTES)  # noqa: SIM115
        if self.span is None:
            return stream
        with stream:
            stream.seek(self.span[0])
            return io.BufferedReader(io.BytesIO(stream.read(self.span[1])))

    def content_hash(self) -> str | None:
        """None if it cannot be unpacked."""
        with (
            suppress(Exception),
            self.open() as packed,
            xopen(packed, "rb", threads=0) as content,
        ):  # Any error is damage.
            return hashlib.file_digest(cast(io.BufferedReader, content), "sha256").hexdigest()
        return None


def crc32_of(location: Location) -> int:
    checksum = 0
    with location.open() as stream:
        while block := stream.read(2**18):
            checksum = zlib.crc32(block, checksum)
    return checksum
