"""Small files that a clone keeps for itself. One that is missing or damaged counts as empty."""

from copy import copy
from pathlib import Path

import msgspec

from arcledger.runtime.atomic import replacing


class Memo[Value]:
    def __init__(self, file: Path, shape: type[Value]) -> None:
        """`shape` gives the empty value when it is called with nothing."""
        self._file = file
        try:
            self.known: Value = msgspec.msgpack.decode(file.read_bytes(), type=shape)
        except (OSError, msgspec.DecodeError):
            self.known = shape()

    def save(self, value: Value) -> None:
        if value != self.known:
            with replacing(self._file, self._file.parent) as draft:
                draft.write_bytes(msgspec.msgpack.encode(value))
            self.known = copy(value)
