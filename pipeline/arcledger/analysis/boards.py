"""The boards of a recording. A step's board is the last grid of its frame."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arcledger.formats.frames import GRID_CELLS
from arcledger.formats.inputs import Input, Opener
from arcledger.formats.lines import frames_in
from arcledger.runtime.database import Connection, Row, fetch
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.problems import UnreadableError
from arcledger.sources.origin import Origin
from arcledger.tables.built import originals_of
from arcledger.tables.finding_texts import describe_finding
from arcledger_schemas.domain import GRID_SIZE

TABLES = ("recordings", "findings", "steps")
HOW_TO_RESTORE = "`arcledger replay PATH --environments DIR --output FOLDER` writes a copy with frames."


def boards_in(item: Input, opener: Opener | None = None) -> Iterator[tuple[int, bytes]]:
    """Each line that has a frame, with its board as one byte a cell."""
    try:
        for line, cells in frames_in(item, opener):
            yield line, cells[-GRID_CELLS:]
    except UnreadableError as error:
        raise LedgerError(f"{item.path}: {error.problem.message}. In a ledger, run `dvc pull`.") from error


def only_recording(tables: Connection, path: Path) -> Row:
    """The one row of `recordings` that `path` gave. The parts of a split session are one."""
    found = fetch(tables, "FROM recordings WHERE part_of IS NULL AND copy_of IS NULL")
    if len(found) != 1:
        raise UsageError(f"{path} holds {len(found)} recordings. Name the file of one.")
    return found[0]


def recording_by_hash(tables: Connection, start: str) -> Row:
    """The row of `recordings` whose hash begins so. The tables that commands print show only the first digits."""
    query = """SELECT DISTINCT ON (recording_hash) * FROM recordings WHERE starts_with(recording_hash, ?)
        ORDER BY recording_hash, copy_of NULLS FIRST, source, path"""
    found = fetch(tables, query, start)
    if len(found) != 1:
        raise UsageError(f"{start} is not a file, and {len(found) or 'no'} recordings have a hash that begins so.")
    return found[0]


def boards_of(tables: Connection, origin: Origin, recording: Row) -> NDArray[np.uint8]:
    """One board for each of the recording's rows in `steps`."""
    path, sha256 = recording["path"], recording["recording_hash"]
    query = "SELECT line FROM steps WHERE recording_hash = ? ORDER BY line"
    lines = [line for (line,) in tables.execute(query, [sha256]).fetchall()]
    if recording["part_of"]:
        raise UsageError(f"{path} continues {recording['part_of']}, whose hash stands for the whole play.")
    if not lines:
        findings = fetch(tables, "FROM findings WHERE source = ? AND path = ?", recording["source"], path)
        raise UsageError("\n".join([f"{path} has no steps in the tables.", *map(describe_finding, findings)]))
    if not recording["has_frames"]:
        raise UsageError(f"{path} has no frames. {HOW_TO_RESTORE}")
    boards = np.zeros((len(lines), GRID_CELLS), np.uint8)
    unfilled = {line: row for row, line in enumerate(lines)}
    for line, board in boards_in(originals_of(tables, origin, [sha256])[sha256]):
        if line in unfilled:
            boards[unfilled.pop(line)] = np.frombuffer(board, np.uint8)
    for row in filter(None, unfilled.values()):
        boards[row] = boards[row - 1]
    return boards.reshape(-1, GRID_SIZE, GRID_SIZE)
