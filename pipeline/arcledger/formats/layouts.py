"""Cutting a file into blocks of whole lines, whether it has one step a line, or is an array or pretty-printed."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from arcledger.formats import limits
from arcledger.runtime.problems import CutOffError, UnreadableError
from arcledger_schemas.codes import FindingCode

_BLOCK_BYTES = 2**20  # Large enough to spread the fixed cost of each array operation.
_LONG_LINE_BYTES = 2**12
_SPREAD_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:(?P<array>\[)\s*\{|\{[ \t]*\r?\n)")
_STRING_OR_BRACE = re.compile(rb'"(?:[^"\\]++|\\.)*+("?)|[{}]', re.DOTALL)
_INDENT = re.compile(rb"\n\s*")
_BETWEEN_OBJECTS = codecs.BOM_UTF8 + b"[], \t\r\n"
_MOST_INDENTED_BYTES = 4 * limits.LINE_BYTES


class Block(NamedTuple):
    first_line: int
    raw: bytes  # As the file has it.
    lines: bytes  # One JSON object a line.


def blocks(stream: IO[bytes], *, may_be_spread: bool = False) -> Iterator[Block]:
    head, size = stream.read(_BLOCK_BYTES), 0
    start = _SPREAD_START.match(head) if may_be_spread else None
    for block, next_line in _objects(stream, head, bool(start["array"])) if start else _lines(stream, head):
        size += len(block.raw)
        if next_line - 1 > limits.FILE_LINES:
            raise UnreadableError(FindingCode.TOO_LARGE, f"the file has over {limits.FILE_LINES:,} lines, the limit")
        if size > limits.FILE_BYTES:
            raise UnreadableError(
                FindingCode.TOO_LARGE, f"the file unpacks to over {limits.FILE_BYTES >> 30} GB, the limit"
            )
        yield block


def _too_long(line: int) -> UnreadableError:
    return UnreadableError(FindingCode.TOO_LARGE, f"the line is over {limits.LINE_BYTES >> 20} MB, the limit", line)


def _lines(stream: IO[bytes], chunk: bytes) -> Iterator[tuple[Block, int]]:
    """`readline` would be simpler, but it searches a long line a byte at a time."""
    line, begun, begun_bytes = 1, [b""], 0
    while chunk:
        if begun_bytes + (chunk.find(b"\n") + 1 or len(chunk)) > limits.LINE_BYTES:
            raise _too_long(line)
        if end := chunk.rfind(b"\n") + 1:
            text = b"".join([*begun, memoryview(chunk)[:end]])
            first, line = line, line + _count_lines(text)
            yield Block(first, text, text), line
            begun, begun_bytes = [], 0
        begun.append(chunk[end:])
        begun_bytes += len(chunk) - end
        chunk = stream.read(_BLOCK_BYTES)
    if text := b"".join(begun):
        yield Block(line, text, text), line + 1


def _count_lines(text: bytes) -> int:
    """Both ways are several times as fast as `count`, one over short lines and one over frames."""
    if text.find(b"\n") < _LONG_LINE_BYTES:
        return len(io.BytesIO(text).readlines())
    lines = end = 0
    while end := text.find(b"\n", end) + 1:
        lines += 1
    return lines


def _objects(stream: IO[bytes], text: bytes, is_array: bool) -> Iterator[tuple[Block, int]]:
    """Each outermost object counts as one line, as it would after `jq -c`."""
    line, position, depth = 1, 0, 0
    while True:
        lines, done, scanned = [], 0, len(text)
        for token in _STRING_OR_BRACE.finditer(text, position):
            if token[1] == b"":  # The string goes on in the next read.
                scanned = token.start()
                break
            if token[1] is None and (depth := depth + (1 if token[0] == b"{" else -1)) <= 0:
                lines.append(_one_line(text[done : token.end()]) + b"\n")
                done, depth = token.end(), 0
        if lines:
            yield Block(line, text[:done], b"".join(lines)), line + len(lines)
            line += len(lines)
        text, position = text[done:], scanned - done
        if len(text) > _MOST_INDENTED_BYTES:
            raise _too_long(line)
        if not (more := stream.read(max(_BLOCK_BYTES, len(text) // 2))):
            break
        text += more
    if text:
        yield Block(line, text, _one_line(text)), line
    if is_array and b"]" not in text and not _one_line(text):
        raise CutOffError(FindingCode.TRUNCATED_TAIL, "the array is not closed, expected the rest of it")


def _one_line(text: bytes) -> bytes:
    return _INDENT.sub(b"", text.lstrip(_BETWEEN_OBJECTS))
