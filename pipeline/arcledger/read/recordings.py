"""Reading recordings into rows. This is the work that runs on other cores or machines."""

import hashlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec
import polars as pl

from arcledger.formats.inputs import Input, Opener
from arcledger.formats.layouts import Block
from arcledger.formats.lines import Notes, decode_block
from arcledger.formats.signs import may_be_of_a_play
from arcledger.read.effects import Pack, Packer
from arcledger.read.rows import Rows
from arcledger.read.texts import Pile, Piler
from arcledger.runtime.problems import CutOffError, Problem, UnreadableError
from arcledger.sources.jobs import Part

_START_BYTES = 2**12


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
    packed_rows: list[bytes]  # Compressed, which is cheaper than pickling plain frames.
    parts: list[PartNotes]
    pile: Pile

    def rows(self) -> list[pl.DataFrame]:
        return list(map(pl.read_ipc_stream, self.packed_rows))


def read_job(job: list[Part], piles: Path | None) -> JobRows:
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
                    decoded = decode_block(block, first_line, notes)
                    piler.take_reasoning(decoded)
                    rows.add(part.number, decoded)
                    packer.add(decoded)
                except UnreadableError as error:
                    result.failure, notes.is_abandoned = error.problem, True
                notes.asides[piled:] = piler.take_thoughts(notes.asides[piled:])
                if rows.is_full:
                    tables.append(_packed(rows))
            result.boards = packer.packs()
        return JobRows([*tables, _packed(rows)], parts, piler.pile())


def _packed(rows: Rows) -> bytes:
    return rows.take().write_ipc_stream(None, compression="lz4").getvalue()


def _own_blocks(part: Part, opener: Opener, result: PartNotes) -> Iterator[tuple[int, bytes]]:
    digest = hashlib.sha256()
    try:
        for index, block in enumerate(_worth_decoding(part.item, opener, result.notes)):
            if part.stripe == 0:
                digest.update(block.raw)
                result.size += len(block.raw)
            if index % part.stripes == part.stripe and block.lines and not result.notes.is_abandoned:
                yield block.first_line, opener.blanked(part.item, block.lines)
    except CutOffError as error:
        result.cut = error.problem
    except UnreadableError as error:
        result.failure = error.problem
        return
    result.sha256 = digest.hexdigest() if part.stripe == 0 else None


def _worth_decoding(item: Input, opener: Opener, notes: Notes) -> Iterator[Block]:
    """A log of model calls can be larger than the plays beside it, and its start is enough to say what it is not.

    So the later blocks come without lines while nothing has shown a step or a card. If one does show, they come again.
    """
    blocks, passed, last_line = _with_a_short_start(opener.read(item)), 0, 0
    for block in blocks:
        if may_be_of_a_play(block.lines):
            break
        yield block._replace(lines=b"") if passed else block
        passed += 1
        if lines := block.lines.rstrip():
            last_line = block.first_line + lines.count(b"\n")
    else:
        notes.last_line = last_line
        return
    if passed > 1:
        with Opener() as second:
            yield from (each._replace(raw=b"") for each in islice(_with_a_short_start(second.read(item)), 1, passed))
    yield block
    yield from blocks


def _with_a_short_start(blocks: Iterator[Block]) -> Iterator[Block]:
    for first in islice(blocks, 1):
        if not may_be_of_a_play(first.lines) and (end := first.lines.find(b"\n", _START_BYTES) + 1):
            yield first._replace(lines=first.lines[:end])
            first = Block(first.first_line + first.lines.count(b"\n", 0, end), b"", first.lines[end:])
        yield first
    yield from blocks
