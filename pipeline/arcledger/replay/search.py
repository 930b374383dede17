"""Searching for fewer moves that complete the same levels. This runs only in the child process.

Every trial is played in a fork, which leaves the game as it was. A deep copy would take several times as long, and
would miss what a game keeps outside its own object.
"""

import mmap
import os
import random
import signal
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import msgspec
import numpy as np
from msgspec.structs import replace

from arcledger.formats.counters import board_hashes
from arcledger.replay.loaded_game import Answer, Game, difference, load_game_class
from arcledger.replay.messages import Move, Outcome, Replay
from arcledger.replay.moves import by_guid, completed_levels
from arcledger_schemas.domain import RESET

# Given the moves that are still to play, the lengths of the cuts to try at their start.
type _Cuts = Callable[[list[Move]], list[int]]

_SMALL_CUTS = (1, 2, 3)


def shorten(play: Replay, outcome: Outcome) -> None:
    """Each guid's moves must open with a RESET, and state their levels, wins and full resets."""
    assert play.search
    game_class = load_game_class(play)
    for moves in by_guid(play.moves):
        game, done = Game(game_class, play), 0
        for start, end in completed_levels(moves):
            for move in moves[done:start]:
                game.perform(move)
            later = moves[end:] if play.search.checks_later_levels else []
            level = _Level(game, moves[end - 1], later, play.search.steps_a_level)
            kept = level.shortest(moves[start:end])
            for move in kept:
                game.perform(move)
            outcome.moves += moves[done:start] + kept
            outcome.unfinished_searches += level.has_run_out
            done = end
        outcome.moves += moves[done:]
    outcome.moves.sort(key=lambda move: move.line)


def _in_fork[T](work: Callable[[], T], kind: type[T]) -> T | None:
    """None if the game crashes or hangs, as it may on moves that nobody has played before."""
    signal.alarm(0)  # The fork sets its own.
    chance = random.getstate()  # Python reseeds it in a fork.
    reading, writing = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            random.setstate(chance)
            with os.fdopen(writing, "wb") as pipe:
                pipe.write(msgspec.msgpack.encode(work()))
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        answer = pipe.read()
    os.waitpid(pid, 0)
    return msgspec.msgpack.decode(answer, type=kind) if answer else None


class _Level:
    """The search on one level, at whose start the game stands."""

    def __init__(self, game: Game, goal: Move, later: list[Move], steps: int) -> None:
        assert game.last
        self._game, self._goal, self._later = game, goal, later
        self._opening = game.last
        # The steps that are left, and the trials refused for want of them. Forks share this memory.
        self._tally = memoryview(mmap.mmap(-1, 16)).cast("q")
        self._tally[0] = steps

    @property
    def has_run_out(self) -> bool:
        return self._tally[1] > 0

    def shortest(self, moves: list[Move]) -> list[Move]:
        """The cuts that gain most for the fewest steps come first."""
        if resets := [index for index, move in enumerate(moves) if move.action == RESET]:
            moves = self._proved(moves[resets[-1] + 1 :]) or moves
        moves = self._without_loops(moves)
        size = len(moves) // 2
        while size > max(_SMALL_CUTS):
            moves = self._swept(moves, size)
            size //= 2
        while True:
            count = len(moves)
            for size in _SMALL_CUTS:
                moves = self._swept(moves, size)
            if len(moves) == count:
                return moves

    def _without_loops(self, moves: list[Move]) -> list[Move]:
        boards = _in_fork(partial(self._boards_before, moves), dict[int, int]) if self._affords(len(moves)) else None
        if not boards or len(set(boards.values())) == len(moves):
            return moves
        if direct := self._proved(_most_direct(moves, boards)):
            return direct

        # Some loop changed what the board does not show, so each is tried by itself.
        def loops(rest: list[Move]) -> list[int]:
            sizes = [size for size, move in enumerate(rest) if size and boards[move.line] == boards[rest[0].line]]
            return sorted({*sizes[:1], *sizes[-1:]}, reverse=True)

        return _in_fork(partial(self._sweep, moves, loops, 1), list[Move]) or moves

    def _boards_before(self, moves: list[Move]) -> dict[int, int]:
        grids = [self._opening.grids[-1]]
        for move in moves[:-1]:
            grids += self._perform(move).grids[-1:] or grids[-1:]
        is_fresh = np.array([True] + [move.action == RESET for move in moves[:-1]])
        hashes = board_hashes(np.asarray(grids, np.uint8), is_fresh)
        return dict(zip((move.line for move in moves), hashes.tolist(), strict=True))

    def _swept(self, moves: list[Move], size: int) -> list[Move]:
        stride = 1 if size in _SMALL_CUTS else size
        return _in_fork(partial(self._sweep, moves, lambda _: [size], stride), list[Move]) or moves

    def _sweep(self, rest: list[Move], cuts: _Cuts, stride: int) -> list[Move]:
        """Walks through the level once and tries the cuts on the way, so that no trial replays what came before it."""
        kept: list[Move] = []
        while True:
            trials = (self._proved(rest[size:]) for size in cuts(rest) if size < len(rest))
            if shorter := next(filter(None, trials), None):
                rest = shorter
            elif len(rest) > stride + 1 and self._affords(stride):
                for move in rest[:stride]:
                    self._perform(move)
                kept, rest = kept + rest[:stride], rest[stride:]
            else:
                return kept + rest

    def _proved(self, moves: list[Move]) -> list[Move] | None:
        """The moves up to the one that completes the level, if any does."""
        if not self._affords(len(moves) + len(self._later)):
            return None
        count = _in_fork(partial(self._count_needed, moves), int)
        if not count:
            return None
        last = replace(moves[count - 1], state=self._goal.state, levels_completed=self._goal.levels_completed)
        return [*moves[: count - 1], last]

    def _count_needed(self, moves: list[Move]) -> int:
        for count, move in enumerate(moves, 1):
            result = self._perform(move)
            if result.full_reset:
                break
            if result.levels_completed != self._opening.levels_completed or result.state == "WIN":
                is_lost = result.state == "GAME_OVER" or difference(self._goal, result)
                return 0 if is_lost or any(difference(each, self._perform(each)) for each in self._later) else count
            if result.state == "GAME_OVER" and all(each.action != RESET for each in moves[count:]):
                break
        return 0

    def _perform(self, move: Move) -> Answer:
        self._tally[0] -= 1
        return self._game.perform(move)

    def _affords(self, steps: int) -> bool:
        self._tally[1] += steps > self._tally[0]
        return steps <= self._tally[0]


def _most_direct(moves: list[Move], boards: dict[int, int]) -> list[Move]:
    """The fewest of the moves, in their order, that lead from board to board as they did when they were played."""
    ways: dict[int, list[Move]] = {boards[moves[0].line]: []}
    for move, following in pairwise(moves):
        way, board = ways[boards[move.line]], boards[following.line]
        if board not in ways or len(way) + 1 < len(ways[board]):
            ways[board] = [*way, move]
    return [*ways[boards[moves[-1].line]], moves[-1]]
