"""Preparing a recording's moves for the engine."""

from collections import defaultdict
from collections.abc import Container
from itertools import pairwise
from operator import attrgetter

from msgspec.structs import replace

from arcledger.replay.messages import Move
from arcledger_schemas.domain import RESET

_ANSWER = attrgetter("action", "x", "y", "state", "levels_completed", "frame_hash", "animation_hash")


def by_guid(moves: list[Move]) -> list[list[Move]]:
    plays: dict[str | None, list[Move]] = defaultdict(list)
    for move in moves:
        plays[move.guid].append(move)
    return list(plays.values())


def opened(moves: list[Move]) -> list[Move]:
    """The moves, with the RESET that opens each guid's game where its writer left that out."""
    guids, result = set(), []
    for move in moves:
        if move.guid in guids:
            result.append(move)
        elif move.action == RESET:
            result.append(replace(move, full_reset=None))
        else:
            result += [Move(move.line, move.guid, RESET, timestamp=move.timestamp), move]
        guids.add(move.guid)
    return result


def possible_echoes(moves: list[Move]) -> list[Move]:
    """The moves that repeat one that completed a level, along with its whole answer.

    In competition mode the server withholds a RESET at the start of a level, and sends its last answer again. The
    toolkit's client then records that answer's action, and not the RESET.
    """
    echoes = []
    for play in by_guid(moves):
        levels, completion = 0, None
        for move in play:
            if completion and _ANSWER(move) == _ANSWER(completion) and not move.is_ignored:
                echoes.append(move)
            else:
                completion = move if (move.levels_completed or 0) > levels else None
            levels = move.levels_completed or 0
    return sorted(echoes, key=attrgetter("line"))


def with_echoes(moves: list[Move], lines: Container[int] = ()) -> list[Move]:
    """Marks the echoes on these lines, and those that are beyond doubt because a level's ending is shown again."""
    echoes = {move.line for move in possible_echoes(moves) if move.animation_hash or move.line in lines}
    return [replace(move, is_echo=True) if move.line in echoes else move for move in moves]


def completed_levels(moves: list[Move]) -> list[tuple[int, int]]:
    """Where each completed level starts and ends among one guid's moves, which open with a RESET."""
    spans, start = [], 1
    for end, (before, move) in enumerate(pairwise(moves), 2):
        if move.full_reset:
            start = end
        # A game that calls the engine's `win()` itself does not count its last level.
        elif (move.levels_completed or 0) > (before.levels_completed or 0) or move.state == "WIN":
            spans.append((start, end))
            start = end
    return spans
