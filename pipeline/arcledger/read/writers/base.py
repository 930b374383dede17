"""What it takes to describe a writer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from arcledger.read.names import Name

type Document = dict[str, Any]


class Traits(msgspec.Struct):
    """What a recording's content shows of the program that wrote it."""

    dialects: frozenset[str] = frozenset()  # The writers whose own kinds of line it holds.
    has_card: bool = False
    has_outcomes: bool = False
    has_named_actions: bool = False
    has_lost_actions: bool = False
    has_action_game_ids: bool = False
    says_score: bool = False
    has_win_levels: bool = False
    opens_with_reset: bool = False


@dataclass(frozen=True)
class Writer:
    name: str
    wrote: Callable[[Traits, Name], bool]
    must_open_with_reset: bool = False
    # For a writer with lines of its own: which they are, and the step that each stands for, if any.
    owns_line: Callable[[Document], bool] = lambda _: False
    to_step: Callable[[Document], Document | None] = lambda _: None
