"""What it takes to describe a writer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from arcledger.formats.names import Style
from arcledger.formats.step_shapes import Aside, Step

type Document = dict[str, Any]


class Traits(msgspec.Struct, frozen=True):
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
    wrote: Callable[[Traits, Style], bool]
    must_open_with_reset: bool = False
    omits_opening_reset: bool = False  # So a RESET on its first line is the agent's own.
    resets_only_levels: bool = False
    # For a writer with lines of its own: what such a line says, or None for any other line.
    read_line: Callable[[Document], Step | Aside | None] = lambda _: None
    # The same without a full parse, with the text of the line's one grid. None leaves the line to `read_line`.
    skim_line: Callable[[bytes], tuple[Step | Aside, memoryview] | None] | None = None
