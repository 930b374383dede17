"""Stepping a game through recorded moves. This runs only in the child process."""

import inspect
import os
import signal
import sys
import types
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
from arcengine import ActionInput, ARCBaseGame, GameAction

from arcledger.read.frames import Frame, frame_of
from arcledger.replay.messages import Move, Outcome, Play
from arcledger_schemas.domain import RESET

_NO_TIME = "1970-01-01T00:00:00+00:00"  # Fixed, so that restoring twice gives the same file.


def play_through(play: Play) -> Outcome:
    """Stops at the first step that differs."""
    os.environ["ONLY_RESET_LEVELS"] = "true" if play.is_level_only else "false"
    outcome = Outcome()
    try:
        with Path(play.output or os.devnull).open("wb") as output:
            _play_moves(play, outcome, output)
    except BaseException as error:  # A game can raise anything, even SystemExit.
        outcome.failure = f"the game raised {type(error).__name__}: {str(error)[:200]!a}"
    return outcome


def _play_moves(play: Play, outcome: Outcome, output: IO[bytes]) -> None:
    signal.alarm(play.seconds_an_action)
    game_class = _load(play)
    games: dict[str | None, Any] = {}
    # The toolkit's default seed. A recording does not say which it had.
    settings = {"seed": 0} if "seed" in inspect.signature(game_class).parameters else {}

    def perform(move: Move, is_opening: bool) -> Any:
        signal.alarm(play.seconds_an_action)
        action = ActionInput(id=GameAction[move.action], data=_position(move))
        result = games[move.guid].perform_action(action, raw=True)
        if play.output:
            output.write(_as_line(play, move, result, is_opening=is_opening))
        return result

    for move in play.moves:
        outcome.line = move.line
        if is_opening := move.guid not in games:
            games[move.guid] = game_class(**settings)
        if is_opening and move.action != RESET:
            perform(msgspec.structs.replace(move, action=RESET, x=None, y=None, reasoning=None), is_opening)
            is_opening = False
        result = perform(move, is_opening)
        frame = frame_of(np.asarray(result.frame, np.uint8).tobytes()) if len(result.frame) else Frame(0)
        outcome.mismatch = _difference(move, result, frame, is_opening)
        if outcome.mismatch:
            return
        if move.animation_hash and move.animation_hash != frame.animation_hash:
            outcome.animation_lines.append(move.line)
        if frame.last_grid:
            outcome.last_result = f"{result.state.name} with {result.levels_completed} of {result.win_levels} levels"
            if play.keeps_grids:
                outcome.last_grids[move.line] = frame.last_grid


def _load(play: Play) -> Any:
    module = sys.modules["arc_game"] = types.ModuleType("arc_game")
    exec(compile(play.source, f"{play.game_id}.py", "exec", dont_inherit=True), vars(module))
    games = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, ARCBaseGame) and value is not ARCBaseGame
    }
    name = play.class_name or play.game_id[:1].upper() + play.game_id[1:4]
    if name not in games and len(games) != 1:
        raise LookupError(f"the source has no game class {name}")
    return games.get(name) or games.popitem()[1]


def _position(move: Move) -> dict[str, int | None]:
    return {} if move.x is None else {"x": move.x, "y": move.y}


def _difference(move: Move, result: Any, frame: Frame, is_opening: bool) -> str | None:
    compared: list[tuple[str, object, object]] = [("state", move.state, result.state.name)]
    if not move.is_ignored:
        compared += [
            ("levels_completed", move.levels_completed, result.levels_completed),
            ("win_levels", move.win_levels, result.win_levels),
            ("full_reset", None if is_opening else move.full_reset, result.full_reset),
            ("the last grid's hash", move.frame_hash, frame.frame_hash),
        ]
    differences = [
        f"{name} is {recorded}, expected {played}"
        for name, recorded, played in compared
        if recorded not in (None, played)
    ]
    return "; ".join(differences) or None


def _as_line(play: Play, move: Move, result: Any, *, is_opening: bool) -> bytes:
    """The line that the toolkit would have written."""
    reasoning = msgspec.Raw(move.reasoning or "null")
    data = {
        "game_id": play.game_id,
        "state": result.state.name,
        "levels_completed": result.levels_completed,
        "win_levels": result.win_levels,
        "action_input": {"id": move.action, "data": _position(move), "reasoning": reasoning},
        "guid": move.guid or play.default_guid,
        "full_reset": is_opening or result.full_reset,
        "available_actions": result.available_actions,
        "frame": [grid.tolist() for grid in result.frame],
    }
    return msgspec.json.encode({"timestamp": move.timestamp or _NO_TIME, "data": data}) + b"\n"
