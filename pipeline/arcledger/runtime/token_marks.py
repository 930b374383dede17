"""Marks by which a token can be found in other files, where the token itself may not be written down.

A mark has the token's first four characters, its length and its hash.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator

MARK = re.compile(rb"mark:([0-9a-f]{8}):(\d{1,5}):([0-9a-f]{64})")


def mark_of(token: bytes) -> str:
    return f"mark:{token[:4].hex()}:{len(token)}:{hashlib.sha256(token).hexdigest()}"


def marked_tokens(content: bytes, known: Iterable[bytes]) -> Iterator[bytes]:
    """The tokens in `content` that a mark among `known` stands for."""
    for mark in filter(None, map(MARK.fullmatch, known)):
        start, place = bytes.fromhex(mark[1].decode()), -1
        while (place := content.find(start, place + 1)) >= 0:
            if hashlib.sha256(token := content[place : place + int(mark[2])]).hexdigest() == mark[3].decode():
                yield token
                break
