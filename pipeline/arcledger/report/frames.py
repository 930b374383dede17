"""Packing a run's frames for the viewer."""

import base64
import zlib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from arcledger.read.frames import GRID_CELLS
from arcledger.read.inputs import Input
from arcledger.read.recordings import last_grids
from arcledger.runtime.atomic import replacing
from arcledger.runtime.caches import Job
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.problems import UnreadableError
from arcledger.runtime.workers import Compute, run_jobs

PACKING_FRAMES = Job("frames", ("arcledger/read", "arcledger/report/frames.py"), ())
_WORTH_WORKERS_BYTES = 64 * 2**20


class Clip(NamedTuple):
    """Some lines of a recording. Its name depends on nothing else, so a change of scores leaves it alone."""

    recording_hash: str
    lines: tuple[int, ...]

    @property
    def name(self) -> str:
        return f"{self.recording_hash[:16]}-{xxh3_64_hexdigest(repr(self.lines).encode())}.js"


def encode_missing(clips: dict[Clip, Input], cache: Path, compute: Compute) -> int:
    """Writes the clips that `cache` lacks, reading each recording once. Returns their number."""
    missing: dict[Input, list[Clip]] = defaultdict(list)
    for clip, item in clips.items():
        if not (cache / clip.name).exists():
            missing[item].append(clip)

    def save(scripts: dict[str, bytes]) -> None:
        for name, script in scripts.items():
            with replacing(cache / name, cache) as draft:
                draft.write_bytes(script)

    is_large = sum(item.size for item in missing) > _WORTH_WORKERS_BYTES
    run_jobs(_encode, list(missing.items()), save, Compute(compute.workers if is_large else 1), "Packing frames")
    return sum(map(len, missing.values()))


def _encode(job: tuple[Input, list[Clip]]) -> dict[str, bytes]:
    item, clips = job
    try:
        grids = last_grids(item, {line for clip in clips for line in clip.lines})
    except UnreadableError as error:
        raise LedgerError(f"{item.path}: {error.problem.message}. In a project, run `dvc pull`.") from error
    return {clip.name: _script(clip, grids) for clip in clips}


def _script(clip: Clip, grids: dict[int, bytes]) -> bytes:
    """Each step's last grid XOR the one before, deflated. It is a script because a page on disk may not fetch."""
    shown, boards = bytes(GRID_CELLS), []
    for line in clip.lines:
        boards.append(shown := grids.get(line, shown))
    cells = np.frombuffer(b"".join(boards), np.uint8)
    changes = cells.copy()
    changes[GRID_CELLS:] ^= cells[:-GRID_CELLS]
    return b'window.packedFrames = "%b";\n' % base64.b64encode(zlib.compress(changes.tobytes()))
