"""What each action did to the board. The boards travel from the workers in packs."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from arcledger.formats.counters import board_hashes
from arcledger.formats.frames import GRID_CELLS
from arcledger.formats.inputs import zstd
from arcledger.formats.step_shapes import Decoded
from arcledger_schemas.domain import GRID_SIZE, RESET

_MOST_GRIDS = 8_192  # Held at once.
_IS_RESET = col("action").eq_missing(RESET)
_OPENS_LEVEL = col("is_opening") | col("levels_completed").ne_missing(col("levels_before")) | col("full_reset")
# Where the actions were lost, only a reset can follow a game over.
_RESTARTS = _IS_RESET | (col("has_lost_actions") & col("state_before").eq_missing("GAME_OVER"))
_PACK_STEPS = 256


class Pack(NamedTuple):
    lines: list[int]
    cells: bytes  # Compressed.


class Packer:
    def __init__(self) -> None:
        self._packs: list[Pack] = []
        self._lines: list[int] = []
        self._grids: list[bytes] = []

    def add(self, decoded: Decoded) -> None:
        for line, frame in zip(decoded.lines, decoded.frames, strict=False):
            if frame.cells:
                self._lines.append(line)
                self._grids.append(frame.cells[-GRID_CELLS:])
        if len(self._lines) >= _PACK_STEPS:
            self.packs()

    def packs(self) -> list[Pack]:
        if self._lines:
            self._packs.append(Pack(self._lines, zstd.compress(b"".join(self._grids), level=-1)))
            self._lines, self._grids = [], []
        return self._packs


def unpack(packs: Iterable[Pack]) -> Iterator[tuple[int, memoryview]]:
    for pack in packs:
        cells = memoryview(zstd.decompress(pack.cells))
        for index, line in enumerate(pack.lines):
            yield line, cells[index * GRID_CELLS : (index + 1) * GRID_CELLS]


def with_effects(rows: pl.DataFrame, boards: Mapping[int, Sequence[Sequence[Pack]]]) -> pl.DataFrame:
    """Adds `board_hash` and `effect` to steps that are ordered by play. `boards` has the packs of each stripe."""
    seen = (
        rows.select(
            "file",
            "line",
            row=pl.int_range(pl.len()),
            level=_OPENS_LEVEL.cum_sum(),
            attempt=(_OPENS_LEVEL | _RESTARTS).cum_sum(),
            is_fresh=_OPENS_LEVEL | _RESTARTS,
            has_board=col("frame_hash").is_not_null() & ~col("is_ignored"),
        ).filter("has_board")
        if any(packs for stripes in boards.values() for packs in stripes)
        else None
    )
    hashes, looks = pl.Series(dtype=pl.UInt64).clear(len(rows)), pl.Series(dtype=pl.String).clear(len(rows))
    if seen is not None and len(seen):
        found = np.zeros(len(rows), np.uint64)
        for (file,), steps in seen.sort("file", "line").partition_by("file", as_dict=True).items():
            _hash_boards(steps, heapq.merge(*map(unpack, boards[file])), found)
        seen = seen.with_columns(board=found[seen["row"].to_numpy()])
        look = (
            pl.when(col("attempt").ne_missing(col("attempt").shift()))
            .then(None)
            .when(col("board") == col("board").shift())
            .then(pl.lit("none"))
            .when(pl.struct("attempt", "board").is_first_distinct())
            .then(pl.lit("change"))
            .otherwise(pl.lit("revisit"))
        )
        hashes = hashes.scatter(seen["row"], seen["board"])
        looks = looks.scatter(seen["row"], seen.select(look).to_series())
    effect = (
        pl.when("is_ignored")
        .then(None)
        .when(_RESTARTS)
        .then(pl.lit("reset"))
        .when((col("levels_completed") > col("levels_before")) | (col("state") == "WIN"))
        .then(pl.lit("progress"))
        .when(col("state") == "GAME_OVER")
        .then(pl.lit("loss"))
        .otherwise(looks)
    )
    return rows.with_columns(board_hash=hashes, effect=effect)


def _hash_boards(steps: pl.DataFrame, grids: Iterator[tuple[int, memoryview]], found: NDArray[np.uint64]) -> None:
    """Gathers each level's grids as they come, since the plays of a file can interleave, and hashes them together."""
    wanted = steps.select("line", "row", "level", "is_fresh", is_last=col("level").is_last_distinct())
    pending: dict[int, list[tuple[int, bool, memoryview]]] = defaultdict(list)
    for line, row, level, is_fresh, is_last in wanted.iter_rows():
        pending[level].append((row, is_fresh, next(grid for number, grid in grids if number == line)))
        if is_last or len(pending[level]) >= _MOST_GRIDS:
            places, fresh, cells = zip(*pending.pop(level), strict=True)
            stack = np.frombuffer(b"".join(cells), np.uint8).reshape(-1, GRID_SIZE, GRID_SIZE)
            found[list(places)] = board_hashes(stack, np.array([True, *fresh[1:]]))
