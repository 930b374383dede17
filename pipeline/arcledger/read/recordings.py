"""Reading recordings into rows. This is the work that runs on other cores or machines."""

import hashlib
from collections.abc import Container, Iterator
from typing import NamedTuple

import msgspec
import polars as pl

from arcledger.read.frames import Frame
from arcledger.read.inputs import Input, Opener
from arcledger.read.jobs import Part
from arcledger.read.lines import Notes, decode_block
from arcledger.read.problems import Problem, UnreadableError
from arcledger.read.rows import to_rows
from arcledger.read.steps import Step

# Steps are turned into columns this often, because as Python objects they take several times the memory.
_PENDING_STEPS = 20_000
_PENDING_BYTES = 32 * 2**20


class PartNotes(msgspec.Struct):
    """What one part held besides rows. Only an input's first stripe hashes it."""

    number: int
    is_last_stripe: bool
    notes: Notes
    sha256: str | None = None
    size: int = 0
    failure: Problem | None = None


class Reading(NamedTuple):
    rows: pl.DataFrame
    parts: list[PartNotes]


def read_job(job: list[Part]) -> Reading:
    tables: list[pl.DataFrame] = []
    files: list[int] = []
    decoded: list[tuple[int, Step, Frame]] = []
    pending_bytes = 0
    parts = []
    with Opener() as opener:
        for part in job:
            result = PartNotes(part.number, part.stripe == part.stripes - 1, Notes())
            parts.append(result)
            for first_line, block in _own_blocks(part, opener, result):
                try:
                    decoded += decode_block(block, first_line, result.notes)
                except UnreadableError as error:
                    result.failure, result.notes.is_abandoned = error.problem, True
                files += [part.number] * (len(decoded) - len(files))
                pending_bytes += len(block)
                if len(decoded) >= _PENDING_STEPS or pending_bytes >= _PENDING_BYTES:
                    tables.append(to_rows(files, decoded))
                    files, decoded, pending_bytes = [], [], 0
    return Reading(pl.concat([*tables, to_rows(files, decoded)]), parts)


def _own_blocks(part: Part, opener: Opener, result: PartNotes) -> Iterator[tuple[int, bytes]]:
    digest = hashlib.sha256()
    try:
        for index, (first_line, block) in enumerate(opener.blocks(part.item)):
            if part.stripe == 0:
                digest.update(block)
                result.size += len(block)
            if index % part.stripes == part.stripe and not result.notes.is_abandoned:
                yield first_line, block
        result.sha256 = digest.hexdigest() if part.stripe == 0 else None
    except UnreadableError as error:
        result.failure = error.problem


def last_grids(item: Input, lines: Container[int]) -> dict[int, bytes]:
    """The last grid of each of those lines that has a sound frame, as one byte a cell."""
    with Opener() as opener:
        return {
            number: frame.last_grid
            for first_line, block in opener.blocks(item)
            for number, _, frame in decode_block(block, first_line, Notes())
            if frame.last_grid and number in lines
        }
