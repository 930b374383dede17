"""Finding the lines of a block that differ only in their time."""

import io
import re
from collections import defaultdict
from functools import partial
from itertools import count
from typing import NamedTuple

from arcledger.read.frames import PLACEHOLDER_TEXT

_TIME_FIRST = re.compile(rb'(\{"timestamp": ?")[0-9TZ:.+-]{10,40}"(?=,)')
_TIMELESS_HEAD = b'{"timestamp":%b ' % PLACEHOLDER_TEXT
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)


class FoldedLines(NamedTuple):
    distinct: bytes  # Each with the placeholder for its time, and nowhere else.
    number: int  # Of distinct lines.
    times: list[str]  # Of each line of the block.
    indices: list[int]  # Of each line, among the distinct ones.


def fold_lines(block: bytes, longest: int) -> FoldedLines | None:
    """None unless every line begins as the first does, but for the digits of its time, and is at most so long."""
    if not (first := _TIME_FIRST.match(block)) or block.find(b"\n", 0, longest) < 0:
        return None
    stream, pieces = io.BytesIO(block), list[bytes]()
    tails: dict[bytes, int] = defaultdict(count().__next__)
    indices = []
    for head in iter(partial(stream.read, first.end()), b""):
        pieces.append(head)
        indices.append(tails[stream.readline()])
    heads = b"".join(pieces)
    if heads.translate(_ZEROS) != first[0].translate(_ZEROS) * len(pieces) or max(map(len, tails)) > longest:
        return None
    distinct = _TIMELESS_HEAD + _TIMELESS_HEAD.join(tails)
    if distinct.count(PLACEHOLDER_TEXT) > len(tails):
        return None
    return FoldedLines(distinct, len(tails), heads[len(first[1]) : -1].decode().split(f'"{first[1].decode()}'), indices)
