"""The common shape of an action line. A writer with another shape translates into this one."""

from typing import Any

import msgspec

from arcledger.read.documents import Int
from arcledger.read.frames import Frame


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


class Step(msgspec.Struct, gc=False):
    data: StepData
    timestamp: str | None = None


class Decoded(msgspec.Struct):
    """A block's steps, each with its line number. `frames` is as long, or empty if no step has one.

    A step's reasoning has been turned into canonical JSON.
    """

    lines: list[int] = []
    steps: list[Step] = []
    frames: list[Frame] = []
