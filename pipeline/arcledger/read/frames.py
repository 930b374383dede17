"""Measuring frames.

Frames are nearly all of a recording's bytes. Once whitespace is dropped and each two-digit cell is folded into one
byte, the text of a sound grid has a fixed layout, so array operations can check every byte of it against a template.
Whatever does not fit the template goes to a plain JSON parser, which has the last word.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from arcledger_schemas.domain import COLOURS, GRID_SIZE

GRID_CELLS = GRID_SIZE * GRID_SIZE

_ROW = b"[" + b",".join([b"0"] * GRID_SIZE) + b"]"
_TEMPLATE = np.frombuffer(b"[" + b",".join([_ROW] * GRID_SIZE) + b"],", np.uint8)
_SLACK = np.where(ord("0") == _TEMPLATE, COLOURS - 1, 0).astype(np.uint8)
_FRAME_KEY = re.compile(rb'"frame"\s*:\s*(?=\[\s*\[\s*\[)')
_SEPARATOR = b"\n"  # No frame text holds one, since it is part of a line.

# Stands in for the frame while the rest of the line is decoded, to prove that the right array was cut out.
PLACEHOLDER = -740_913_562_887_301
PLACEHOLDER_TEXT = str(PLACEHOLDER).encode()


class Frame(NamedTuple):
    """A frame's measures. `rows` and `columns` are those of its first misshapen grid, if it has one."""

    grids: int | None = None
    rows: int | None = None
    columns: int | None = None
    odd_grid: int | None = None
    stray_cell: str | None = None
    frame_hash: str | None = None
    animation_hash: str | None = None
    cells: bytes | None = None  # Of all its grids, one byte a cell.

    @property
    def last_grid(self) -> bytes | None:
        return self.cells[-GRID_CELLS:] if self.cells else None


NO_FRAME = Frame()


def frame_of(cells: bytes) -> Frame:
    """The measures of sound grids, given as one byte a cell."""
    last = cells[-GRID_CELLS:]
    hashes = xxh3_64_hexdigest(last), xxh3_64_hexdigest(cells)
    return Frame(len(cells) // GRID_CELLS, GRID_SIZE, GRID_SIZE, None, None, *hashes, cells)


def cut_frame(line: bytes) -> tuple[bytes, memoryview] | None:
    """The line with `PLACEHOLDER` for what looks like its frame, and that frame's text."""
    key = _FRAME_KEY.search(line)
    if not key:
        return None
    start, quote = key.end(), line.find(b'"', key.end())
    end = line.rfind(b"]", start, quote if quote >= 0 else len(line)) + 1
    rest = b"%b%b %b" % (line[:start], PLACEHOLDER_TEXT, line[end:])
    return (rest, memoryview(line)[start:end]) if end and rest.count(PLACEHOLDER_TEXT) == 1 else None


def measure_texts(texts: Sequence[bytes | memoryview]) -> list[Frame | None]:
    """Each text's measures, or None where it is not plainly a list of sound grids."""
    if not texts:
        return []
    folded = _fold(np.frombuffer(_SEPARATOR.join(texts), np.uint8))
    frames, start = [], 0
    for _ in texts:
        end = folded.find(_SEPARATOR, start)
        end = len(folded) if end < 0 else end
        frames.append(_match_template(memoryview(folded)[start:end]))
        start = end + 1
    return frames


def _fold(text: NDArray[np.uint8]) -> bytes:
    """Drops whitespace, and writes 10 to 15 as the six characters that follow `9`."""
    digit = text - ord("0")
    is_tens = ((digit[:-1] == 1) & (digit[1:] < COLOURS - 10)).view(np.uint8)
    folded = text.copy()
    folded[:-1] -= is_tens * np.uint8(ord("1") - ord(" "))
    folded[1:] += is_tens * np.uint8(10)
    digit -= 10
    if digit.min() < COLOURS - 10:
        folded[digit < COLOURS - 10] = 0  # Those six characters in the text itself are no cells.
    return folded.tobytes().translate(None, b" \t\r")


def _match_template(folded: memoryview) -> Frame | None:
    grids, remainder = divmod(len(folded) - 1, len(_TEMPLATE))
    if remainder or not grids or folded[0] != ord("[") or folded[-1] != ord("]"):
        return None
    excess = np.frombuffer(folded, np.uint8, offset=1).reshape(grids, -1) - _TEMPLATE
    excess[-1, -1] = 0  # The last grid is followed by the frame's bracket instead of a comma.
    if (excess > _SLACK).any():
        return None
    # Read as little-endian pairs, a row is its bracket and 64 cells, and each cell is the low byte of its pair.
    pairs = excess.view("<u2")[:, 1:].reshape(grids, GRID_SIZE, -1)
    return frame_of(pairs.astype(np.uint8)[:, :, :GRID_SIZE].tobytes())


def measure_parsed(frame: list[Any]) -> Frame:
    """The measures of a frame that a JSON parser has read, however damaged."""
    if not frame:
        return Frame(grids=0)
    misshapen: tuple[int, int, int] | None = None
    stray: str | None = None
    for number, grid in enumerate(frame, 1):
        rows = [row if isinstance(row, list) else [] for row in grid] if isinstance(grid, list) else []
        width = next((len(row) for row in rows if len(row) != GRID_SIZE), GRID_SIZE)
        if not misshapen and (len(rows), width) != (GRID_SIZE, GRID_SIZE):
            misshapen = (len(rows), width, number)
        stray = stray or next(filter(None, map(_stray_cell, rows)), None)
    if misshapen or stray:
        height, width, odd_grid = misshapen or (GRID_SIZE, GRID_SIZE, None)
        return Frame(len(frame), height, width, odd_grid, stray)
    return frame_of(b"".join(bytes(row) for grid in frame for row in grid))


def _stray_cell(row: list[Any]) -> str | None:
    if set(map(type, row)) <= {int} and min(row, default=0) >= 0 and max(row, default=0) < COLOURS:
        return None
    cell = next(cell for cell in row if type(cell) is not int or not 0 <= cell < COLOURS)
    return "a list or object" if isinstance(cell, list | dict) else json.dumps(cell)[:40]
