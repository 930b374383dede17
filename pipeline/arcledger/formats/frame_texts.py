"""Measuring frames without parsing them.

Frames are nearly all of a recording's bytes. Once spaces are dropped and each two-digit cell is folded into one
byte, the text of a sound grid has a fixed layout, so array operations can check every byte of it against a template.
Whatever does not fit the template goes to a plain JSON parser, which has the last word.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcledger.formats.frames import GRID_CELLS, Frame, frame_of
from arcledger_schemas.domain import COLOURS, GRID_SIZE

_ROW = b"[" + b",".join([b"0"] * GRID_SIZE) + b"]"
_TEMPLATE = np.frombuffer(b"[" + b",".join([_ROW] * GRID_SIZE) + b"],", np.uint8)
_SLACK = np.where(ord("0") == _TEMPLATE, COLOURS - 1, 0).astype(np.uint8)
_END = b"\n"  # Of a frame. No frame's text holds one, since it is part of a line.


def measure_texts(texts: Sequence[memoryview]) -> list[Frame | None]:
    """The measures of each text of grids with commas between, or None where they are not plainly sound."""
    if not texts:
        return []
    if frames := _match_template(_without_spaces(_fold(_END.join([*texts, b""])))):
        return frames
    return [None] if len(texts) == 1 else [frame for text in texts for frame in measure_texts([text])]


def _fold(joined: bytes) -> NDArray[np.uint8]:
    """Writes 10 to 15 as a space and one of the six characters that follow `9`."""
    text = np.frombuffer(joined, np.uint8)
    digit = text - ord("0")
    is_tens = digit[:-1] == 1
    is_tens &= digit[1:] < COLOURS - 10
    digit -= 10
    if digit.min() < COLOURS - 10:
        return text[:0]  # Those six characters in the text itself are no cells.
    tens, folded = is_tens.view(np.uint8), digit
    folded[0] = text[0]
    np.multiply(tens, 10, out=folded[1:])
    folded[1:] += text[1:]
    tens *= ord("1") - ord(" ")
    folded[:-1] -= tens
    return folded


def _without_spaces(text: NDArray[np.uint8]) -> NDArray[np.uint8]:
    column = pl.Series(text)  # Its filter halves the cost of a frame, against that of NumPy or `bytes.translate`.
    return column.filter(column != ord(" ")).to_numpy()


def _match_template(folded: NDArray[np.uint8]) -> list[Frame | None] | None:
    if not len(folded) or len(folded) % len(_TEMPLATE):
        return None
    grids = folded.reshape(-1, len(_TEMPLATE))
    ends = np.flatnonzero(grids[:, -1] == ord(_END))
    excess = grids - _TEMPLATE
    excess[ends, -1] = 0
    if (excess.max(axis=0) > _SLACK).any():
        return None
    # Read as little-endian pairs, a row is its bracket and 64 cells, and each cell is the low byte of its pair.
    pairs = excess.view("<u2")[:, 1:].reshape(len(grids), GRID_SIZE, -1)
    cells = pairs.astype(np.uint8)[:, :, :GRID_SIZE].tobytes()
    return [frame_of(cells[start:end]) for start, end in pairwise([0, *((ends + 1) * GRID_CELLS).tolist()])]
