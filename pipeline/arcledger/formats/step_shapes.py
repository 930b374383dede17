"""The common shape of an action line. A writer with another shape translates into this one."""

from typing import Any

import msgspec

from arcledger.formats.documents import Int
from arcledger.formats.frames import Frame


class ActionData(msgspec.Struct, gc=False):
    game_id: str | None = None
    x: float | None = None
    y: float | None = None


class ActionInput(msgspec.Struct, gc=False):
    id: Int | str | None = None
    data: ActionData | None = None
    reasoning: Any = None


class StepData(msgspec.Struct, gc=False):
    game_id: str | None = None
    guid: str | None = None
    state: str | None = None
    levels_completed: Int | None = None
    win_levels: Int | None = None
    score: Int | None = None  # The former name of levels_completed.
    win_score: Int | None = None  # The former name of win_levels.
    full_reset: bool | None = None
    available_actions: tuple[Int | str, ...] | None = None
    action_input: ActionInput | None = None
    frame: Any = None
    reasoning: Any = None  # Some loggers put it here. Decoding moves it into the action.


class Derived(msgspec.Struct, frozen=True):
    """The mark on each line that `trim` or `replay --as` writes."""

    original: str = msgspec.field(name="from")
    agent: str | None = None
    how: str = "derived"


class Step(msgspec.Struct, gc=False):
    data: StepData
    timestamp: str | float | int | None = None
    derived: Any = None


class NumberedStep(Step):
    """From a writer that numbers its actions, and the turns of its model that led to them."""

    number: Int | None = None
    turn: Int | None = None


class Aside(msgspec.Struct, frozen=True):
    """A line that is no step, but tells what the model thought or used. Without a turn, it is of the next step."""

    thought: str | None = None
    turn: Int | None = None
    tokens: Int | None = None
    running_tokens: int | None = None
    # Shown where a turn has no thought. Kept apart, since equal thoughts prove a copy and two plays can call alike.
    tool_calls: str | None = None


class Decoded(msgspec.Struct):
    """A block's steps, each with its line number. `frames` is as long, or empty if no step has one.

    A step's reasoning has been turned into canonical JSON.
    """

    lines: list[int] = []
    steps: list[Step] = []
    frames: list[Frame] = []
