"""A frame's measures, and cutting its text out of a line."""

import json
import re
from typing import Any, NamedTuple

from xxhash import xxh3_64_hexdigest

from arcledger_schemas.domain import COLOURS, GRID_SIZE

GRID_CELLS = GRID_SIZE * GRID_SIZE

_FRAME_KEY = re.compile(rb'"frame"\s*:\s*(?=\[\s*\[\s*\[)')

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


NO_FRAME = Frame()


def frame_of(cells: bytes) -> Frame:
    """The measures of sound grids, given as one byte a cell."""
    last = cells[-GRID_CELLS:]
    hashes = xxh3_64_hexdigest(last), xxh3_64_hexdigest(cells)
    return Frame(len(cells) // GRID_CELLS, GRID_SIZE, GRID_SIZE, None, None, *hashes, cells)


def cut_frame(line: bytes, key: re.Pattern[bytes] = _FRAME_KEY) -> tuple[bytes, memoryview] | None:
    """The line with `PLACEHOLDER` for the array that seems to follow the key, and that array's text."""
    if not (found := key.search(line)):
        return None
    start, quote = found.end(), line.find(b'"', found.end())
    end = line.rfind(b"]", start, quote if quote >= 0 else len(line)) + 1
    rest = b"%b%b %b" % (line[:start], PLACEHOLDER_TEXT, line[end:])
    return (rest, memoryview(line)[start:end]) if end and rest.count(PLACEHOLDER_TEXT) == 1 else None


def is_placeholder(value: object) -> bool:
    return type(value) is int and value == PLACEHOLDER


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
