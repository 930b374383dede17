"""Reading a recording again for its grids, which the tables do not keep."""

from collections.abc import Container, Iterator

from arcledger.read.frames import GRID_CELLS
from arcledger.read.inputs import Input, Opener
from arcledger.read.lines import Notes, decode_block


def frames_in(item: Input, opener: Opener | None = None) -> Iterator[tuple[int, bytes]]:
    """Each line that has a sound frame, with all of its grids as one byte a cell.

    An `opener` that is shared among the members of an archive spares unpacking it again for each.
    """
    with Opener() as own:
        for first_line, block in (opener or own).jsonl(item):
            decoded = decode_block(block, first_line, Notes())
            for line, frame in zip(decoded.lines, decoded.frames, strict=False):
                if frame.cells:
                    yield line, frame.cells


def last_grids(item: Input, lines: Container[int]) -> dict[int, bytes]:
    return {line: cells[-GRID_CELLS:] for line, cells in frames_in(item) if line in lines}
