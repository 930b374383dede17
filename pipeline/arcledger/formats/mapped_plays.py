"""The plays that a mapping's rows make."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, takewhile
from operator import itemgetter
from pathlib import Path
from typing import Any

from arcledger.formats import limits
from arcledger.formats.inputs import Input, Opener
from arcledger.formats.sandbox import Sandbox
from arcledger.project.params import MappingFile
from arcledger.runtime.models import failures
from arcledger_schemas.mapped import MappedAction

type Row = dict[str, Any]
type _Moment = tuple[object, int]  # What happened, and the actions that the play is known to have taken from there.
_MOVE = itemgetter("action", "x", "y", "levels_completed", "timestamp", "thought")

_ONLY_AN_ORDER = (
    "if `step` only gives an order, return `row_number() OVER (PARTITION BY game, play ORDER BY step)` in its place"
)


class MappedPlay:
    """Its rows can be gone through once, and end before the first that is wrong. `fault` then says what is."""

    def __init__(self, rows: Iterator[Row]) -> None:
        self.first = next(rows)
        self.fault: str | None = None
        self._rows = chain([self.first], rows)

    def __iter__(self) -> Iterator[Row]:
        before = None
        for row in self._rows:
            if fault := row["fault"] or (row.get("step") and _fault_of_step(row, before)):
                place = ", ".join(f"{name} {row[name]}" for name in ("game", "play", "step") if row.get(name))
                self.fault = f"{place}: {fault}" if place else fault
                return
            yield row
            before = row.get("parts")


def plays_of(sandbox: Sandbox) -> Iterator[MappedPlay]:
    """Those of its last run."""
    return (MappedPlay(rows) for _, rows in groupby(_checked_rows(sandbox), itemgetter("file")))


def counts_of(summary: Row) -> list[int]:
    """If it lists only the completed levels, the rest of its total was spent on the next."""
    counts = [int(float(count)) for count in re.findall(r"[\d.]+", summary["level_actions"])]
    rest = int(float(summary["actions"] or 0)) - sum(counts)
    return [*counts, rest] if rest > 0 and len(counts) == float(summary["levels_completed"]) else counts


def _checked_rows(sandbox: Sandbox) -> Iterator[Row]:
    for batch in sandbox.batches():
        faults: dict[tuple[int, int | None], str] = {}
        for file, _, problem in failures(sandbox.model, batch):
            faults.setdefault((file, problem.line), problem.message)
        for row in batch.iter_rows(named=True):
            yield row | {"fault": faults.get((row["file"], row["line"]))}


def _fault_of_step(row: Row, before: Sequence[float] | None) -> str | None:
    """Each part of a step counts up by one, and the parts after it then begin again at 0 or 1."""
    parts = row["parts"]
    if not parts or not all(part is not None and part.is_integer() and part >= 0 for part in parts):
        return f"the step is no whole number, expected one that counts the actions; {_ONLY_AN_ORDER}"
    if parts == before:
        return (
            "the step is there twice, expected it once; if these are two plays, return a `play` or `scorecard` column"
        )
    rising = next((n for n, pair in enumerate(zip(parts, before or (), strict=False)) if pair[0] != pair[1]), -1)
    due = [*before[:rising], before[rising] + 1] if before and rising >= 0 else []
    if parts[: len(due)] == due:
        due += takewhile(lambda part: part <= 1, parts[len(due) :])
    if due == parts:
        return None
    missing = tuple(map(int, due + [1] * (len(parts) - len(due))))
    return f"step {missing if missing[1:] else missing[0]} is missing, expected every action; {_ONLY_AN_ORDER}"


def moments_in(mapping: MappingFile, log: Input, scratch: Path) -> Iterator[tuple[MappedPlay, Iterator[_Moment]]]:
    """Each play of one log, with how it went. A mistake in the query raises `UsageError`."""
    with Opener() as opener:
        if sum(len(block) for _, block in opener.blocks(log)) > limits.LOG_BYTES:
            return
    with Sandbox(mapping, scratch / "mapping", log.size) as sandbox:
        sandbox.run([log])
        for play in plays_of(sandbox):
            yield play, _moves(play) if sandbox.model is MappedAction else _levels(play)


def _moves(play: MappedPlay) -> Iterator[_Moment]:
    yield "start", 0
    yield from ((_MOVE(row), 0) for row in play if not row["is_empty"])


def _levels(play: MappedPlay) -> Iterator[_Moment]:
    """A summary's moments are the starts of its levels."""
    for row in play:
        counts, completed = [*counts_of(row), 0], int(float(row["levels_completed"]))
        yield from zip(["start", *counts[:completed]], counts, strict=False)
