"""Deciding what a replay says about one recording."""

import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from arcledger.project.params import Resets
from arcledger.replay.messages import Move, Outcome, Parting, Replay, ResetMode
from arcledger.replay.moves import by_guid, possible_echoes, with_echoes
from arcledger.replay.sources import GameSource
from arcledger.runtime.problems import Problem
from arcledger_schemas.codes import FindingCode
from arcledger_schemas.domain import RESET

Status = Literal["verified", "replayed", "replay-mismatch", "not replayable"]
type Run = Callable[[Replay], Outcome]

_MOST_GUESSED_ECHOES = 32  # Each costs a replay.


class Doubt(msgspec.Struct):
    """A RESET in a list of actions that may or may not have begun a run, with the runs of each reading."""

    line: int
    default_runs: list[list[int]]
    level_only_runs: list[list[int]]


class Judgement(msgspec.Struct):
    """`replayed` is for an actions-only file, which has no results to prove."""

    status: Status
    message: str
    line: int | None = None
    resets: ResetMode | None = None  # Set if the play ran to its end.
    fits_game_id: str | None = None
    animation_lines: list[int] = []
    grids: dict[int, bytes] = {}
    is_transient: bool = False
    guid: str | None = None  # The first of the recording that was written.
    partings: dict[int, Parting] = {}  # On another version: each run's first difference.
    unfinished_searches: int = 0
    doubt: Doubt | None = None
    levels_completed: int = 0  # In its best run.
    written: tuple[str, int] | None = None  # The hash and size of the play with its results added.

    @property
    def is_verified(self) -> bool | None:
        return {"verified": True, "replay-mismatch": False}.get(self.status)

    @property
    def problem(self) -> Problem | None:
        if self.status == "replay-mismatch":
            return Problem(FindingCode.REPLAY_MISMATCH, self.message, self.line)
        if self.status == "not replayable":
            return Problem(FindingCode.REPLAY_FAILED, self.message, self.line)
        if lines := self.animation_lines:
            return Problem(
                FindingCode.REPLAY_ANIMATION, "the intermediate grids differ from the engine's", lines[0], len(lines)
            )
        return None


@dataclass
class Case:
    recording_hash: str
    game_id: str
    moves: list[Move]
    has_outcomes: bool
    sources: list[GameSource]  # Of every version of its game.
    resets: Resets
    seconds_an_action: int
    output: Path | None = None
    keeps_grids: bool = False
    mark: bytes | None = None
    adds_only_results: bool = False

    @property
    def guid(self) -> str:
        return self.moves[0].guid or str(uuid.UUID(self.recording_hash[:32], version=4))

    def play_on(self, source: GameSource, resets: ResetMode, moves: list[Move]) -> Replay:
        play = Replay(source.game_id, source.code, source.class_name, moves, resets, self.seconds_an_action, self.guid)
        if source.game_id == self.game_id:
            play.output = str(self.output) if self.output else None
            play.mark, play.keeps_grids, play.adds_only_results = self.mark, self.keeps_grids, self.adds_only_results
        return play


def judge(case: Case, run: Run) -> Judgement:
    return prove(case, run)[0]


def prove(case: Case, run: Run) -> tuple[Judgement, Replay | None]:
    """The judgement, and the play that bears it out if the recording fits."""
    own = [source for source in case.sources if source.game_id == case.game_id]
    fit, outcomes = _first_fit(case, own, run)
    if not fit:
        return _refusal(case, outcomes, run), None
    outcome = outcomes[-1]
    message = f"{len(case.moves)} steps of {case.game_id} end in {outcome.last_result}"
    if lines := outcome.animation_lines:
        message += f"; warning: the intermediate grids differ on {len(lines)} of them, first on line {lines[0]}"
    judgement = Judgement(
        "verified" if case.has_outcomes else "replayed",
        message,
        resets=fit.resets,
        fits_game_id=case.game_id,
        animation_lines=outcome.animation_lines,
        grids=outcome.grids,
        guid=case.guid,
        levels_completed=max(map(len, outcome.runs), default=0),
    )
    if outcome.restart_line and not case.has_outcomes:
        other = run(msgspec.structs.replace(fit, resets="level-only", output=None, keeps_grids=False))
        judgement.doubt = Doubt(outcome.restart_line, outcome.runs, other.runs)
    return judgement, fit


def failure_of(outcome: Outcome) -> Judgement:
    message = outcome.failure or f"two replays of the same actions differ: {outcome.mismatch}"
    return Judgement("not replayable", message, outcome.line, is_transient=outcome.is_transient)


def _refusal(case: Case, outcomes: list[Outcome], run: Run) -> Judgement:
    # The try that got furthest shows best where the recording goes wrong.
    furthest = max(outcomes, key=lambda outcome: outcome.line or 0, default=None)
    if furthest and furthest.failure:
        return failure_of(furthest)
    others = [source for source in case.sources if source.game_id != case.game_id and case.has_outcomes]
    other, _ = _first_fit(case, others, run)
    hint = f"; the recording fits {other.game_id}" if other else ""
    true_id = other.game_id if other else None
    if furthest is None:
        return Judgement("not replayable", f"there is no source for {case.game_id}{hint}", fits_game_id=true_id)
    message = f"{furthest.mismatch} as {case.game_id} plays it{hint}"
    return Judgement("replay-mismatch", message, furthest.line, fits_game_id=true_id)


def _first_fit(case: Case, sources: list[GameSource], run: Run) -> tuple[Replay | None, list[Outcome]]:
    outcomes = []
    for source in sources:
        for play, outcome in _tries(case, source, run):
            outcomes.append(outcome)
            if outcome.failure:
                break
            if not outcome.mismatch:
                return play, outcomes
    return None, outcomes


def _tries(case: Case, source: GameSource, run: Run) -> Iterator[tuple[Replay, Outcome]]:
    """The likeliest way to treat RESETs first, and the others only where they would make a difference."""
    modes: list[ResetMode] = ["level-only", "default"] if case.resets == "level-only" else ["default", "level-only"]
    has_resets = any(move.action == RESET for moves in by_guid(case.moves) for move in moves[1:])
    for mode in modes if has_resets else modes[:1]:
        play = case.play_on(source, mode, case.moves)
        yield play, run(play)
    echoes = possible_echoes(case.moves)
    guessed: set[int] = set()
    while (has_resets or echoes) and len(guessed) <= _MOST_GUESSED_ECHOES:
        play = case.play_on(source, "competition", with_echoes(case.moves, guessed))
        yield play, (outcome := run(play))
        # Without its animation an echo looks like a real move, until the level that it opens goes wrong.
        played = [move for move in play.moves if move.line <= (outcome.line or 0)]
        levels = played[-2].levels_completed if len(played) > 1 else 0
        unmarked = {move.line for move in played if move.levels_completed == levels and not move.is_echo}
        if not (doubts := [echo.line for echo in echoes if echo.line in unmarked]):
            return
        guessed.add(doubts[0])
