"""Small files that spare work. Each begins with a checksum, and one that is missing or damaged counts as unknown."""

from contextlib import suppress
from copy import copy
from pathlib import Path

import msgspec
from xxhash import xxh3_64_digest

from arcledger.runtime.writing import replacing

_CHECKSUM_BYTES = 8


def recall[Value](file: Path, shape: type[Value]) -> Value | None:
    with suppress(OSError, msgspec.DecodeError):
        content = file.read_bytes()
        if xxh3_64_digest(encoded := content[_CHECKSUM_BYTES:]) == content[:_CHECKSUM_BYTES]:
            return msgspec.msgpack.decode(encoded, type=shape)
    return None


def memorise(file: Path, value: object) -> None:
    encoded = msgspec.msgpack.encode(value, order="deterministic")
    with replacing(file, file.parent) as draft:
        draft.write_bytes(xxh3_64_digest(encoded) + encoded)


class Memo[Value]:
    def __init__(self, file: Path, shape: type[Value]) -> None:
        """`shape` gives the empty value when it is called with nothing."""
        self._file = file
        self.known: Value = recall(file, shape) or shape()

    def save(self, value: Value) -> None:
        if value != self.known:
            memorise(self._file, value)
            self.known = copy(value)
