"""What is known of a file from its bytes alone, wherever it lies and whatever it is called."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
import polars as pl
from polars import col
from xxhash import xxh32_digest

from arcledger.formats.about import About
from arcledger.formats.cards import CardRun
from arcledger.formats.step_shapes import Aside, Derived
from arcledger.formats.writers.base import Traits
from arcledger.runtime.problems import Problem
from arcledger.sameness.sessions import Session
from arcledger_schemas.codes import FindingCode

# With one of these, some line was not understood, so the order of the others proves nothing.
UNREADABLE_CODES = frozenset(
    {FindingCode.INVALID_JSON, FindingCode.INVALID_FIELD, FindingCode.TOO_LARGE, FindingCode.NOT_A_RECORDING}
)


class Contents(msgspec.Struct):
    sha256: str | None
    size: int
    lines: int
    problems: list[Problem]
    cards: list[CardRun] = []
    traits: Traits = msgspec.field(default_factory=Traits)
    sessions: list[Session] = []
    steps: int = 0
    text_bytes: int = 0  # Of the thoughts and reasoning of its steps.
    first_line: int | None = None
    first_action: str | None = None
    game_id: str | None = None
    played_game_id: str | None = None
    level_count: int | None = None
    most_levels: int | None = None
    other_line: int | None = None
    is_foreign: bool = False  # No line of it looks like a step, sound or broken.
    has_frames: bool = False
    has_reset_flags: bool = False
    derived: Derived | None = None
    settings: About | None = None  # Of a harness's settings file.
    parts: tuple[str, ...] = ()  # The hashes of the files that were joined into this.
    played_hash: str | None = None  # As its input's.

    @property
    def is_whole(self) -> bool:
        return UNREADABLE_CODES.isdisjoint([problem.code for problem in self.problems])


def sum_up_sessions(
    rows: pl.DataFrame, stretches: pl.DataFrame, asides: Sequence[tuple[int, int, Aside]]
) -> dict[int, list[Session]]:
    summed = stretches.group_by("file", "guid", maintain_order=True).agg(
        col("first_line").first(),
        actions=col("played").sum() - col("is_reset").first(),
        started_at=col("started_at").min().dt.epoch("us"),
        ended_at=col("ended_at").max().dt.epoch("us"),
        opens_with_reset=col("is_reset").first(),
        first_levels=col("levels_after").first(),
        last_levels=col("levels_completed").last(),
        ends_in_a_win=col("state").last().eq_missing("WIN"),
    )
    traces = _traces(rows.filter(col("play").is_null()), asides) if rows["play"].null_count() else {}
    thinkers = {file for file, _, aside in asides if aside.thought}
    sessions: dict[int, list[Session]] = defaultdict(list)
    for facts in summed.iter_rows(named=True):
        file = facts.pop("file")
        is_distinctive = file in thinkers or facts["started_at"] is not None
        sessions[file].append(Session(**facts, trace=traces.get(file, b""), is_distinctive=is_distinctive))
    return sessions


def _traces(rows: pl.DataFrame, asides: Sequence[tuple[int, int, Aside]]) -> dict[int, bytes]:
    # As text, because polars' own hashes change with its version, and summaries are shared among teammates.
    fields = col("timestamp", "action", "x", "y", "state", "levels_completed", "frame_hash", "reasoning")
    texts = rows.select("file", "line", text=pl.concat_str(fields, separator=" ", ignore_nulls=True)).rows()
    files = set(rows["file"].unique())
    texts += [(file, line, aside.thought) for file, line, aside in asides if aside.thought and file in files]
    traces: dict[int, bytearray] = defaultdict(bytearray)
    for file, _, text in sorted(texts):
        traces[file] += xxh32_digest(text.encode())
    return {file: bytes(trace) for file, trace in traces.items()}
