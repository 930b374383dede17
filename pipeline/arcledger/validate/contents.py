"""What is known of a recording from its bytes alone, wherever it lies and whatever it is called."""

import msgspec

from arcledger.read.cards import CardRun
from arcledger.read.writers.base import Traits
from arcledger.runtime.problems import Problem

# With one of these, some line was not understood, so the order of the others proves nothing.
UNREADABLE_CODES = frozenset({"invalid-json", "invalid-field", "too-large", "not-a-recording"})


class Contents(msgspec.Struct):
    sha256: str | None
    size: int
    lines: int
    problems: list[Problem]
    cards: list[CardRun] = []
    traits: Traits = msgspec.field(default_factory=Traits)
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

    @property
    def is_whole(self) -> bool:
        return not any(problem.code in UNREADABLE_CODES for problem in self.problems)
