"""Packing a run's grids for the viewer, as the cells that each one changes. `assets/boards.js` unpacks them.

A packing is deflated, and holds these little-endian arrays in turn:

    uint32  the number of frames, of grids and of changed cells
    uint32  each frame's line
    uint32  each frame's number of grids
    uint16  each grid's number of changed cells. The first grid is compared with a board of zeros.
    uint16  each changed cell's distance from the one before it in its grid, or from cell 0
    uint8   each changed cell's new value
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from arcledger.formats.frames import GRID_CELLS
from arcledger.formats.inputs import Input, Opener
from arcledger.formats.lines import frames_in
from arcledger.report.addresses import RUN_ID
from arcledger.report.packed_steps import spans_of, steps_in
from arcledger.runtime.database import Connection, Row
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.problems import UnreadableError
from arcledger.runtime.terminal import count_of, say
from arcledger.runtime.workers import Compute, run_jobs
from arcledger.sources.jobs import plan_jobs
from arcledger.sources.origin import Origin
from arcledger.tables.built import originals_of
from arcledger.validate.replays import restored_frames
from arcledger.validate.validating import validate

_PENDING_BYTES = 64 * GRID_CELLS  # Grids are compared this many at a time, within the processor's cache.
_WORTH_WORKERS_BYTES = 64 * 2**20


type Lines = dict[str, list[int]]  # The lines of some runs of one recording, by run id. Runs can interleave.


def lines_by_recording(tables: Connection, runs: Sequence[Row]) -> dict[str, Lines]:
    query = f"SELECT recording_hash, {RUN_ID}, list(line) {steps_in(spans_of(runs))} GROUP BY ALL"
    lines: dict[str, Lines] = defaultdict(dict)
    for sha256, run_id, own in tables.execute(query).fetchall():
        lines[sha256][run_id] = own
    return lines


class _Packer:
    def __init__(self) -> None:
        self._lines: list[int] = []
        self._grids: list[int] = []
        self._pending = bytearray(GRID_CELLS)  # Starts with the last grid that was packed.
        self._counts, self._distances, self._values = bytearray(), bytearray(), bytearray()

    def add(self, line: int, cells: bytes) -> None:
        self._lines.append(line)
        self._grids.append(len(cells) // GRID_CELLS)
        self._pending += cells
        if len(self._pending) > _PENDING_BYTES:
            self._compare_pending()

    def _compare_pending(self) -> None:
        cells = np.frombuffer(self._pending, np.uint8)
        before, after = cells[:-GRID_CELLS], cells[GRID_CELLS:]
        changed = np.flatnonzero(after != before)
        grid, place = np.divmod(changed, GRID_CELLS)
        self._counts += np.bincount(grid, minlength=len(after) // GRID_CELLS).astype("<u2").tobytes()
        # A grid's first change is further from the grid before than from cell 0.
        self._distances += np.minimum(np.diff(changed, prepend=0), place).astype("<u2").tobytes()
        self._values += after[changed].tobytes()
        self._pending = self._pending[-GRID_CELLS:]

    def finish(self) -> bytes:
        self._compare_pending()
        head = [len(self._lines), sum(self._grids), len(self._values), *self._lines, *self._grids]
        return zlib.compress(np.array(head, "<u4").tobytes() + self._counts + self._distances + self._values)


def pack_frames(frames: Iterable[tuple[int, bytes]], runs: Lines) -> dict[str, bytes]:
    """The packing of each run, from one pass over its recording's frames."""
    run_at = {line: run_id for run_id, lines in runs.items() for line in lines}
    ends, packings = set(map(max, runs.values())), {}
    packers = {run_id: _Packer() for run_id in runs}
    for line, cells in frames:
        if run_id := run_at.get(line):
            packers[run_id].add(line, cells)
            if line in ends:
                packings[run_id] = packers.pop(run_id).finish()
    return packings | {run_id: packer.finish() for run_id, packer in packers.items()}


def pack_boards(tables: Connection, origin: Origin, runs: Sequence[Row]) -> dict[str, bytes]:
    """The packing of each run, by its id."""
    originals = originals_of(tables, origin, {run["recording_hash"] for run in runs})
    lines = {originals[sha256]: own for sha256, own in lines_by_recording(tables, runs).items()}
    items = sorted(lines, key=lambda item: (item.file, item.tar_span or (0, 0)))
    # The files are on this machine, which a Dask cluster may not see.
    local = Compute(origin.params.compute.workers if sum(item.size for item in items) > _WORTH_WORKERS_BYTES else 1)
    jobs = plan_jobs(items, local, can_stripe=False)
    packings: dict[str, bytes] = {}
    work = [[(part.item, lines[part.item]) for part in job] for job in jobs]
    run_jobs(_pack_job, work, packings.update, local, "Packing frames")
    return packings


def _pack_job(job: Sequence[tuple[Input, Lines]]) -> dict[str, bytes]:
    packings: dict[str, bytes] = {}
    with Opener() as opener:
        for item, lines in job:
            try:
                packings |= pack_frames(frames_in(item, opener), lines)
            except UnreadableError as error:
                raise LedgerError(f"{item.path}: {error.problem.message}. In a ledger, run `dvc pull`.") from error
    return packings


def restore_boards(tables: Connection, origin: Origin, runs: Sequence[Row]) -> tuple[dict[str, bytes], dict[str, str]]:
    """The packing of each run by its id, and the reason for each recording that has none by its hash."""
    lines, failures = lines_by_recording(tables, runs), {}
    packings: dict[str, bytes] = {}
    # The tables were built from this origin, so its cache answers and nothing is read twice.
    for sha256, judgement in restored_frames(validate(origin), origin, lines):
        if judgement.grids:
            packings |= pack_frames(sorted(judgement.grids.items()), lines[sha256])
        else:
            failures[sha256] = judgement.message
    say(f"Restored the frames of {len(lines) - len(failures):,} of {count_of(len(lines), 'recording')}.")
    if failures:
        say(f"The viewers of the others say why not, such as: {failures[min(failures)]}.")
    return packings, failures
