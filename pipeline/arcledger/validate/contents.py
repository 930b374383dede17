"""What is known of a file from its bytes alone, wherever it lies and whatever it is called."""

import msgspec

from arcledger.read.about import About
from arcledger.read.cards import CardRun
from arcledger.read.step_shapes import Derived
from arcledger.read.writers.base import Traits
from arcledger.runtime.problems import Problem
from arcledger_schemas.codes import FindingCode

# With one of these, some line was not understood, so the order of the others proves nothing.
UNREADABLE_CODES = frozenset(
    {FindingCode.INVALID_JSON, FindingCode.INVALID_FIELD, FindingCode.TOO_LARGE, FindingCode.NOT_A_RECORDING}
)


class Session(msgspec.Struct, gc=False):
    """What one guid played in one file."""

    guid: str | None
    first_line: int
    actions: int  # Its steps, less an opening RESET and those sent after the game had ended.
    started_at: int | None  # In microseconds.
    ended_at: int | None
    opens_with_reset: bool
    first_levels: int | None  # Completed after its first step.
    last_levels: int | None
    ends_in_a_win: bool
    trace: bytes = b""  # Without a guid: a short hash of each step and thought, by which copies are found.
    is_distinctive: bool = False  # The trace has a thought or a time, which no other play would repeat.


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
