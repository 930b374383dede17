"""Deciding what a replay says about one recording."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from arcledger.project.params import Resets
from arcledger.replay.messages import Move, Outcome, Play
from arcledger.replay.sources import GameSource
from arcledger.runtime.problems import Problem
from arcledger_schemas.domain import RESET

Status = Literal["verified", "replayed", "replay-mismatch", "not replayable"]


class Verdict(msgspec.Struct):
    """`replayed` is for an actions-only file, which has no results to prove."""

    status: Status
    message: str
    line: int | None = None
    resets: Literal["default", "level-only"] | None = None
    fits_game_id: str | None = None
    animation_lines: list[int] = []
    last_grids: dict[int, bytes] = {}
    is_transient: bool = False

    @property
    def is_verified(self) -> bool | None:
        return {"verified": True, "replay-mismatch": False}.get(self.status)

    @property
    def problem(self) -> Problem | None:
        if self.status == "replay-mismatch":
            return Problem("replay-mismatch", self.message, self.line)
        if self.status == "not replayable":
            return Problem("replay-failed", self.message, self.line)
        if lines := self.animation_lines:
            return Problem("replay-animation", "the intermediate grids differ from the engine's", lines[0], len(lines))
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

    @property
    def guid(self) -> str:
        return self.moves[0].guid or str(uuid.UUID(self.recording_hash[:32], version=4))


def judge(case: Case, run: Callable[[Play], Outcome]) -> Verdict:
    own = [source for source in case.sources if source.game_id == case.game_id]
    fit, outcomes = _first_fit(case, own, run)
    if fit:
        outcome = outcomes[-1]
        message = f"{len(case.moves)} steps of {case.game_id} end in {outcome.last_result}"
        if lines := outcome.animation_lines:
            message += f"; warning: the intermediate grids differ on {len(lines)} of them, first on line {lines[0]}"
        return Verdict(
            "verified" if case.has_outcomes else "replayed",
            message,
            resets="level-only" if fit.is_level_only else "default",
            fits_game_id=case.game_id,
            animation_lines=outcome.animation_lines,
            last_grids=outcome.last_grids,
        )

    # The try that got furthest shows best where the recording goes wrong.
    furthest = max(outcomes, key=lambda outcome: outcome.line or 0, default=None)
    if furthest and furthest.failure:
        return Verdict("not replayable", furthest.failure, furthest.line, is_transient=furthest.is_transient)
    others = [source for source in case.sources if source not in own and case.has_outcomes]
    other, _ = _first_fit(case, others, run)
    hint = f"; the recording fits {other.game_id}" if other else ""
    true_id = other.game_id if other else None
    if furthest is None:
        return Verdict("not replayable", f"there is no source for {case.game_id}{hint}", fits_game_id=true_id)
    message = f"{furthest.mismatch} as {case.game_id} plays it{hint}"
    return Verdict("replay-mismatch", message, furthest.line, fits_game_id=true_id)


def _first_fit(
    case: Case, sources: list[GameSource], run: Callable[[Play], Outcome]
) -> tuple[Play | None, list[Outcome]]:
    modes = [case.resets == "level-only"]
    if any(move.action == RESET for move in case.moves[1:]):
        modes.append(not modes[0])
    outcomes = []
    for source in sources:
        for is_level_only in modes:
            play = Play(
                source.game_id,
                source.code,
                source.class_name,
                case.moves,
                is_level_only,
                case.seconds_an_action,
                case.guid,
                str(case.output) if case.output and source.game_id == case.game_id else None,
                case.keeps_grids,
            )
            outcomes.append(outcome := run(play))
            if outcome.failure:
                break
            if not outcome.mismatch:
                return play, outcomes
    return None, outcomes
