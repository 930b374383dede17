"""Packing a run's steps and thoughts for the viewer: deflated JSON, with a list of values for each step."""

import zlib
from collections.abc import Container, Iterator, Sequence
from itertools import groupby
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
_RUN = "recording_hash, run"
_BYTES_AT_ONCE = 16 * 2**20
_BYTES_A_STEP = 200  # Besides its texts.

type _Key = tuple[str, int]  # A recording's hash, and a run of it.
type _Span = tuple[str, int, int, int]  # The same, with a first and a last line.


def pack_steps(tables: Connection, runs: Sequence[Row], most_bytes: float) -> Iterator[tuple[Row, bytes]]:
    """Holds only some steps at a time. A run is cut off once it is past `most_bytes`."""
    wanted = {(run["recording_hash"], run["run"]): run for run in runs}
    query = f"SELECT (recording_hash, run), final_thought FROM runs SEMI JOIN {_values(spans_of(runs))} USING ({_RUN})"
    final_thoughts = dict(tables.execute(query).fetchall())
    cut_off: set[_Key] = set()
    for key, steps in groupby(_in_order(tables, runs, cut_off), itemgetter(0, 1)):
        packing = _Packing()
        for step in steps:
            packing.add(step[2:])
            if packing.size > most_bytes:
                cut_off.add(key)
                break
        yield wanted[key], packing.finish(final_thoughts[key])


def _in_order(tables: Connection, runs: Sequence[Row], cut_off: Container[_Key]) -> Iterator[tuple[Any, ...]]:
    """DuckDB cannot sort gigabytes of thoughts in little memory, so the steps are first divided into portions."""
    portions = f"""
        WITH sized AS (
            SELECT {_RUN}, line, list_sum([{_BYTES_A_STEP}, strlen(reasoning), strlen({_THOUGHT})]) AS size
            {steps_in(spans_of(runs))}
        )
        SELECT portion, {_RUN}, min(line), max(line)
        FROM (SELECT *, sum(size) OVER (ORDER BY {_RUN}, line) // {_BYTES_AT_ONCE} AS portion FROM sized)
        GROUP BY portion, {_RUN}
        ORDER BY portion, {_RUN}
    """
    for _, rows in groupby(tables.execute(portions).fetchall(), itemgetter(0)):
        if spans := [row[1:] for row in rows if row[1:3] not in cut_off]:
            query = f"SELECT {_RUN}, {', '.join(_COLUMNS)}, {_THOUGHT} {steps_in(spans)} ORDER BY {_RUN}, line"
            yield from tables.execute(query).fetchall()


def spans_of(runs: Sequence[Row]) -> list[_Span]:
    """What their viewers show."""
    return [(run["recording_hash"], run["run"], run["first_line"], run["last_line"]) for run in runs]


def steps_in(spans: Sequence[_Span]) -> str:
    """The end of a query. Its plain bounds let DuckDB pass over the row groups that hold none of these steps."""
    hashes, _, firsts, lasts = zip(*spans, strict=True)
    return f"""
        FROM steps JOIN {_values(spans)} USING ({_RUN})
        WHERE line BETWEEN first_line AND last_line AND line BETWEEN {min(firsts)} AND {max(lasts)}
            AND recording_hash BETWEEN {literal(min(hashes))} AND {literal(max(hashes))}
    """


def _values(spans: Sequence[_Span]) -> str:
    rows = ", ".join(f"({literal(sha256)}, {run}, {first}, {last})" for sha256, run, first, last in spans)
    return f"(VALUES {rows}) AS spans({_RUN}, first_line, last_line)"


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
