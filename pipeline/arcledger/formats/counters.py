"""Telling boards apart while looking past the step counter that most games draw.

A counter is learnt from the boards themselves. It is a thin bar along a row or a column. Each of its ticks turns a few
cells from one colour to another, starting where the tick before it stopped. A moving piece never does that, because
each of its moves changes again the cells that it has just entered.

Rows and columns are both called lanes here: the rows are lanes 0 to 63, and the columns are lanes 64 to 127. The cells
of a lane that one move changed are the bits of one integer, which keeps the work for a step to a few microseconds.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from arcledger_schemas.domain import GRID_SIZE

type Grids = NDArray[np.uint8]

_LANES = 2 * GRID_SIZE
_THICKEST = 3
_SHORTEST_TRACK = 16
# A bar with no track drawn for it is a counter only this near the edge, and after this many ticks.
_MARGIN = 3
_FEWEST_TRACKLESS_TICKS = 3
_BLANK = 255
_BITS = np.uint64(1) << np.arange(8, dtype=np.uint64)


class _Bar(NamedTuple):
    """A lane in which change follows change in one direction. Each list has a pair of items for two such ticks."""

    lane: int
    steps: list[int]  # The number of the grid before the tick.
    cells: list[int]  # As bits.


def board_hashes(grids: Grids, is_fresh: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """One hash a grid, equal for grids that differ only in a step counter.

    The grids are those of one play on one level, in order. `is_fresh` marks the ones that are no result of a move: the
    first, and each that follows a RESET. Hashes from different calls cannot be compared.
    """
    boards = grids = np.ascontiguousarray(grids)
    if len(grids) > 2:  # It takes two ticks to show a direction.
        for bar in _bars(_thin(_changes_by_lane(grids, is_fresh))):
            if counter := _as_counter(bar, grids):
                boards = grids.copy() if boards is grids else boards
                span, colours = counter
                palette = bytes.maketrans(colours, bytes([_BLANK]) * len(colours))
                cells = _along(boards, bar.lane)[:, bar.lane % GRID_SIZE, span]
                cells[:] = np.frombuffer(cells.tobytes().translate(palette), np.uint8).reshape(cells.shape)
    return np.fromiter(map(xxh3_64_intdigest, boards), np.uint64, len(boards))


def _along(grids: Grids, lane: int) -> Grids:
    """A view of the grids in which the lane is a row."""
    return grids if lane < GRID_SIZE else grids.transpose(0, 2, 1)


def _changes_by_lane(grids: Grids, is_fresh: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """The cells that changed, by rows or columns, then by lane, then by move."""
    is_changed = grids[1:] != grids[:-1]
    is_changed[is_fresh[1:]] = False
    moves = len(is_changed)
    changes = np.empty((2, GRID_SIZE, moves), np.uint64)
    changes[0] = np.packbits(is_changed, bitorder="little").view(np.uint64).reshape(moves, GRID_SIZE).T
    # `packbits` is many times slower down a column, so eight rows at a time are packed by a product.
    packed = (_BITS @ is_changed.view(np.uint64).reshape(moves, 8, 8, 8)).view(np.uint8)
    changes[1] = packed.transpose(0, 2, 1).copy().view(np.uint64).reshape(moves, GRID_SIZE).T
    return changes


def _thin(changes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Drops each change that reaches across more lanes than a counter does."""
    windows = [changes[:, start : start + GRID_SIZE - _THICKEST] for start in range(_THICKEST + 1)]
    thick = windows[0].copy()
    for window in windows[1:]:
        thick &= window
    rest = ~thick
    for window in windows:
        window &= rest
    return changes


def _bars(changes: NDArray[np.uint64]) -> Iterator[_Bar]:
    places = np.flatnonzero(changes != 0)
    cells = changes.ravel()[places]
    lanes, steps = np.divmod(places, changes.shape[-1])
    first = cells & -cells
    beyond = cells + first  # For one unbroken run of cells, the cell after its last.
    is_run = (beyond & cells) == 0
    is_pair = is_run[:-1] & is_run[1:] & (lanes[:-1] == lanes[1:])
    onward = is_pair & (beyond[:-1] == first[1:])
    backward = is_pair & (beyond[1:] == first[:-1])
    lead = np.bincount(lanes[1:], onward.view(np.int8) - backward.view(np.int8), _LANES)
    # Resets, refills and other things in the lane interrupt a counter, so a third of the changes is enough.
    is_bar = (lead != 0) & (3 * np.abs(lead) >= np.bincount(lanes, minlength=_LANES))
    for lane in is_bar.nonzero()[0].tolist():
        pairs = ((onward if lead[lane] > 0 else backward) & (lanes[1:] == lane)).nonzero()[0]
        ticks = np.add.outer(pairs, (0, 1)).ravel()
        yield _Bar(lane, steps[ticks].tolist(), cells[ticks].tolist())


def _as_counter(bar: _Bar, grids: Grids) -> tuple[slice, bytes] | None:
    """The cells that a counter has passed over and its colours, or None if the bar is part of the game."""
    grids, row = _along(grids, bar.lane), bar.lane % GRID_SIZE
    lane = grids[:, row].tobytes()
    places = [step * GRID_SIZE + cells.bit_length() - 1 for step, cells in zip(bar.steps, bar.cells, strict=True)]
    recolourings = [lane[place : place + GRID_SIZE + 1 : GRID_SIZE] for place in places]  # Before and after.
    steady = [one for one, other in zip(recolourings[::2], recolourings[1::2], strict=True) if one == other]
    # Not all of them, since some counters change colour for a second lap.
    if 3 * len(steady) < len(recolourings):
        return None
    is_at_edge = min(row, GRID_SIZE - 1 - row) < _MARGIN and len(set(bar.cells)) >= _FEWEST_TRACKLESS_TICKS
    if not is_at_edge and _track_length(grids[bar.steps[0]], row, recolourings[0][0]) < _SHORTEST_TRACK:
        return None
    lowest = min(bar.cells)
    return slice((lowest & -lowest).bit_length() - 1, max(bar.cells).bit_length()), bytes(set(b"".join(steady)))


def _track_length(grid: Grids, row: int, colour: int) -> int:
    """How many cells of the row belong to a thin stripe of the colour."""
    is_coloured = grid == colour
    is_track = is_coloured[row]
    for start in (row - _THICKEST, row):
        if 0 <= start < GRID_SIZE - _THICKEST:
            is_track = is_track & ~is_coloured[start : start + _THICKEST + 1].all(axis=0)
    return int(np.count_nonzero(is_track))
