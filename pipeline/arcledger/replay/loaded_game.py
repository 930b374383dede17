"""Loading a game's source and sending it moves, as the toolkit and its server do. This runs only in the child."""

import inspect
import os
import signal
import sys
import types
from typing import Any, NamedTuple

import numpy as np
from arcengine import ActionInput, ARCBaseGame, GameAction

from arcledger.formats.frames import Frame, frame_of
from arcledger.formats.names import class_of
from arcledger.replay.messages import Move, Replay
from arcledger_schemas.domain import RESET

SOURCE_NAME = "<its source>"


class Answer(NamedTuple):
    """What the engine answered. It gives no grids for an action that was sent after the game ended."""

    state: str
    levels_completed: int
    win_levels: int
    full_reset: bool
    available_actions: list[int]
    grids: list[Any]

    def frame(self) -> Frame:
        return frame_of(np.asarray(self.grids, np.uint8).tobytes()) if self.grids else Frame(0)


class Game:
    """The game of one guid."""

    def __init__(self, game_class: Any, play: Replay) -> None:
        # The toolkit's default seed. A recording does not say which it had.
        self._game = game_class(**{"seed": 0} if "seed" in inspect.signature(game_class).parameters else {})
        self._play = play
        self.last: Answer | None = None

    def perform(self, move: Move) -> Answer:
        """The first move must be a RESET."""
        is_withheld = self._play.resets == "competition" and (move.action == RESET or move.is_echo)
        if self.last and is_withheld and self._game._action_count == 0:
            return self.last._replace(full_reset=False)
        signal.alarm(self._play.seconds_an_action)
        answer = self._game.perform_action(ActionInput(id=GameAction[move.action], data=position_of(move)), raw=True)
        if self.last and not len(answer.frame):
            return self.last._replace(full_reset=False, grids=[])
        self.last = Answer(
            answer.state.name,
            answer.levels_completed,
            answer.win_levels,
            answer.full_reset or self.last is None,
            answer.available_actions,
            list(answer.frame),
        )
        return self.last


def load_game_class(play: Replay) -> Any:
    os.environ["ONLY_RESET_LEVELS"] = "true" if play.resets == "level-only" else "false"
    signal.alarm(play.seconds_an_action)
    module = sys.modules["arc_game"] = types.ModuleType("arc_game")
    exec(compile(play.source, SOURCE_NAME, "exec", dont_inherit=True), vars(module))
    games = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, ARCBaseGame) and value is not ARCBaseGame
    }
    name = class_of(play.game_id, play.class_name)
    if name not in games and (len(games) != 1 or play.trial_moves):
        raise LookupError(f"the source has no game class {name}")
    return games.get(name) or games.popitem()[1]


def position_of(move: Move) -> dict[str, int]:
    return {name: place for name, place in (("x", move.x), ("y", move.y)) if place is not None}


def difference(move: Move, result: Answer) -> str | None:
    """How the recorded step differs from what the engine made of it."""
    compared: list[tuple[str, object, object]] = [("state", move.state, result.state)]
    if not move.is_ignored:
        compared += [
            ("levels_completed", move.levels_completed, result.levels_completed),
            ("win_levels", move.win_levels, result.win_levels),
            ("full_reset", move.full_reset, result.full_reset),
            ("the last grid's hash", move.frame_hash, move.frame_hash and result.frame().frame_hash),
        ]
    differences = [
        f"{name} is {recorded}, expected {played}"
        for name, recorded, played in compared
        if recorded not in (None, played)
    ]
    return "; ".join(differences) or None
