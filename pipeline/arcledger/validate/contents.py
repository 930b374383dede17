"""What is known of a file from its bytes alone, wherever it lies and whatever it is called."""

import msgspec

from arcledger.read.about import About
from arcledger.read.cards import CardRun
from arcledger.read.steps import Derived
from arcledger.read.writers.base import Traits
from arcledger.runtime.problems import Problem
from arcledger_schemas.codes import FindingCode

# With one of these, some line was not understood, so the order of the others proves nothing.
UNREADABLE_CODES = frozenset(
    {FindingCode.INVALID_JSON, FindingCode.INVALID_FIELD, FindingCode.TOO_LARGE, FindingCode.NOT_A_RECORDING}
)


class Play(msgspec.Struct):
    """What one guid played in one file."""

    guid: str | None
    first_line: int
    actions: int  # Its steps, less an opening RESET and those sent after the game had ended.
    started_at: int | None  # In microseconds.
    ended_at: int | None
    opens_with_reset: bool
    opens_a_run: bool  # With a flagged full reset.
    openings: list[int] = []  # Without a guid: hashes of its first 1, 2, 4, 8… steps, by which copies are found.
    first_thought: int | None = None  # Without a guid: its hash, if a later thought shows that it is whole.


class Contents(msgspec.Struct):
    sha256: str | None
    size: int
    lines: int
    problems: list[Problem]
    cards: list[CardRun] = []
    traits: Traits = msgspec.field(default_factory=Traits)
    plays: list[Play] = []
    steps: int = 0
    first_line: int | None = None
    first_action: str | None = None
    game_id: str | None = None
    played_game_id: str | None = None
    level_count: int | None = None
    most_levels: int | None = None
    other_line: int | None = None
    has_frames: bool = False
    has_reset_flags: bool = False
    derived: Derived | None = None
    settings: About | None = None  # Of a harness's settings file.
    parts: tuple[str, ...] = ()  # The hashes of the files that were joined into this.

    @property
    def is_whole(self) -> bool:
        return not any(problem.code in UNREADABLE_CODES for problem in self.problems)
