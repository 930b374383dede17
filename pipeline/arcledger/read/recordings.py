"""Reading recordings into rows. This is the work that runs on other cores or machines."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import polars as pl

from arcledger.read.grid_packs import Pack, Packer
from arcledger.read.inputs import Opener
from arcledger.read.jobs import Part
from arcledger.read.lines import Notes, decode_block
from arcledger.read.rows import Folded, Rows
from arcledger.read.texts import Pile, Piler
from arcledger.runtime.credentials import without_credentials
from arcledger.runtime.problems import CutOffError, Problem, UnreadableError


class PartNotes(msgspec.Struct):
    """What one part held besides rows. Only an input's first stripe hashes it."""

    number: int
    is_last_stripe: bool
    notes: Notes
    sha256: str | None = None
    size: int = 0
    failure: Problem | None = None
    cut: Problem | None = None  # The content ends early, which its lines may not show.
    boards: list[Pack] = []


class JobRows(NamedTuple):
    packed_rows: list[tuple[bytes, ...]]  # Compressed, which is cheaper than pickling plain frames.
    parts: list[PartNotes]
    pile: Pile

    def rows(self) -> list[Folded]:
        return [Folded(*map(pl.read_ipc_stream, each)) for each in self.packed_rows]


def read_job(job: list[Part], piles: Path | None, keeps_boards: bool) -> JobRows:
    """The rows and asides have keys in place of their texts, which go into the folder `piles`."""
    rows, tables, parts = Rows(), [], []
    with Opener() as opener, Piler(piles) as piler:
        for part in job:
            result = PartNotes(part.number, part.stripe == part.stripes - 1, notes := Notes())
            parts.append(result)
            packer = Packer()
            for first_line, block in _own_blocks(part, opener, result):
                piled = len(notes.asides)
                try:
                    decoded = decode_block(block, first_line, notes, is_bulk=True)
                    piler.take_reasoning(decoded)
                    rows.add(part.number, decoded)
                    if keeps_boards:
                        packer.add(decoded)
                except UnreadableError as error:
                    result.failure, notes.is_abandoned = error.problem, True
                notes.asides[piled:] = piler.take_thoughts(notes.asides[piled:])
                if rows.is_full:
                    tables.append(_packed(rows))
            result.boards = packer.packs()
        return JobRows([*tables, _packed(rows)], parts, piler.pile())


def _packed(rows: Rows) -> tuple[bytes, ...]:
    return tuple(part.write_ipc_stream(None, compression="lz4").getvalue() for part in rows.take())


def _own_blocks(part: Part, opener: Opener, result: PartNotes) -> Iterator[tuple[int, bytes]]:
    digest = hashlib.sha256()
    try:
        for index, block in enumerate(opener.read(part.item)):
            if part.stripe == 0:
                digest.update(block.raw)
                result.size += len(block.raw)
            if index % part.stripes == part.stripe and block.lines and not result.notes.is_abandoned:
                yield block.first_line, without_credentials(block.lines, "recording", opener.known_credentials)
    except CutOffError as error:
        result.cut = error.problem
    except UnreadableError as error:
        result.failure = error.problem
        return
    result.sha256 = digest.hexdigest() if part.stripe == 0 else None
