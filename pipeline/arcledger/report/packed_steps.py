"""Packing a run's steps and thoughts for the viewer: deflated JSON, with a list of values for each step."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import msgspec

from arcledger.runtime.database import Connection, Row, literal
from arcledger.runtime.personal import public_text

_COLUMNS = (
    "line", "action", "x", "y", "state", "level", "levels_completed", "is_counted", "effect", "follows_gap",
    "total_tokens", "cost_usd", "thought_line", "reasoning",
)  # fmt: skip
# A thought is repeated on each step that it led to. A run can begin among those only with a RESET.
_THOUGHT = "CASE WHEN line = thought_line OR coalesce(action, 'RESET') = 'RESET' THEN thought END"
_ROWS_AT_ONCE = 256


def pack_steps(tables: Connection, runs: Sequence[Row], most_bytes: float) -> Iterator[tuple[Row, bytes]]:
    """Holds only a few steps at a time. A run is cut off once it is past `most_bytes`."""
    wanted = {(run["recording_hash"], run["run"]): run for run in runs}
    finals = (
        f"SELECT (recording_hash, run), final_thought FROM runs SEMI JOIN {_wanted(runs)} USING (recording_hash, run)"
    )
    final_thoughts = dict(tables.execute(finals).fetchall())
    columns = f"recording_hash, run, {', '.join(_COLUMNS)}, {_THOUGHT}"
    result = tables.execute(f"SELECT {columns} {steps_of(runs)} ORDER BY recording_hash, run, line")
    rows = chain.from_iterable(iter(lambda: result.fetchmany(_ROWS_AT_ONCE), []))
    for key, steps in groupby(rows, itemgetter(0, 1)):
        packing = _Packing()
        for step in steps:
            if packing.size <= most_bytes:
                packing.add(step[2:])
        yield wanted[key], packing.finish(final_thoughts[key])


def steps_of(runs: Sequence[Row]) -> str:
    """The end of a query for the steps that the viewers of these runs show."""
    return f"FROM steps JOIN {_wanted(runs)} USING (recording_hash, run) WHERE line <= last_line"


def _wanted(runs: Sequence[Row]) -> str:
    rows = ", ".join(f"({literal(run['recording_hash'])}, {run['run']}, {run['last_line']})" for run in runs)
    return f"(VALUES {rows}) AS wanted(recording_hash, run, last_line)"


class _Packing:
    def __init__(self) -> None:
        self._deflater, self._packed = zlib.compressobj(), bytearray()
        self._before = b'{"columns":%b,"steps":[' % msgspec.json.encode((*_COLUMNS, "thought"))
        self._thought_line = None

    @property
    def size(self) -> int:
        return len(self._packed)

    def add(self, step: tuple[Any, ...]) -> None:
        """A thought stands once, beside the reasoning of its first step, which often repeats it and costs nothing."""
        *facts, thought_line, reasoning, thought = step
        thought = thought if thought_line != self._thought_line else None
        texts = (text and public_text(text) for text in (reasoning, thought))
        self._packed += self._deflater.compress(self._before + msgspec.json.encode([*facts, thought_line, *texts]))
        self._before, self._thought_line = b",", thought_line

    def finish(self, final_thought: str | None) -> bytes:
        end = b'],"final_thought":%b}' % msgspec.json.encode(final_thought and public_text(final_thought))
        return bytes(self._packed) + self._deflater.compress(end) + self._deflater.flush()
