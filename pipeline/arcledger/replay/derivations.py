"""Making a new recording from a recorded one: a trimmed one, or one that is played on another version."""

import dataclasses
import uuid
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from arcledger.replay.judgements import Case, Judgement, Run, failure_of, prove
from arcledger.replay.messages import Move, Outcome, Replay, Search
from arcledger.replay.moves import by_guid, completed_levels, opened, with_echoes
from arcledger_schemas.domain import RESET

_OTHER_RUNS = (
    "it replays only if a RESET that was taken to begin a run did not; add its card, or set `resets` to level-only"
)


class Original(NamedTuple):
    """What the tables say about a recording."""

    agent: str
    runs: dict[int, int]  # The number of the run that begins on each line.


def trim(case: Case, run: Run, original: Original, steps_a_level: int) -> Judgement:
    # The engine must begin a run where the tables do, or the scores before and after would not pair up.
    counted = [move for move, _ in _moves_in_runs(case, original)]
    moves = [replace(move, full_reset=move.action == RESET and move.line in original.runs) for move in counted]
    judgement, fit = prove(dataclasses.replace(case, moves=moves, output=None), run)
    if not fit:
        if (
            judgement.status == "replay-mismatch"
            and prove(dataclasses.replace(case, moves=counted, output=None), run)[1]
        ):
            return Judgement("not replayable", _OTHER_RUNS)
        return judgement
    goals = opened([_goal(move, _guid(case, "trimmed", move.guid)) for move in fit.moves if not move.is_ignored])
    whole = replace(fit, moves=goals)
    # Few games carry anything from level to level, so the cheap search is nearly always borne out.
    has_levels = any(completed_levels(play) for play in by_guid(goals))
    for search in (Search(steps_a_level, False), Search(steps_a_level, True)) if has_levels else (None,):
        found = run(replace(whole, search=search)) if search else Outcome(moves=goals)
        outcome = (
            found if found.failure else run(_writing(replace(whole, moves=found.moves), case, original, "trimmed"))
        )
        if not (outcome.failure or outcome.mismatch):
            return replace(judgement, guid=goals[0].guid, unfinished_searches=found.unfinished_searches)
    return failure_of(outcome)


def play_as(case: Case, run: Run, original: Original, game_id: str) -> Judgement:
    """Each run gets a game of its own, so that what one does on the new version cannot affect the next."""
    source = next((source for source in case.sources if source.game_id == game_id), None)
    if source is None:
        return Judgement("not replayable", f"there is no source for {game_id}")
    guids = {number: _guid(case, game_id, number) for number in original.runs.values()}
    moves = [
        replace(move, guid=guids[number], full_reset=None, win_levels=None)
        for move, number in _moves_in_runs(case, original)
    ]
    moves = [_as_sent(move) for move in with_echoes(moves)]
    # A run holds no full reset, wherever its RESETs may fall now.
    play = _writing(case.play_on(source, "level-only", moves), case, original, "replayed")
    outcome = run(replace(play, goes_on=True))
    if outcome.failure:
        return failure_of(outcome)
    partings = {number: outcome.partings[guid] for number, guid in guids.items() if guid in outcome.partings}
    return Judgement("replayed", "", resets=play.resets, fits_game_id=game_id, guid=moves[0].guid, partings=partings)


def _moves_in_runs(case: Case, original: Original) -> list[tuple[Move, int]]:
    """Leaves out a guid that has no run here, as where another file counts in its place."""
    numbers: dict[str | None, int] = {}
    found = []
    for move in case.moves:
        if number := original.runs.get(move.line) or numbers.get(move.guid):
            numbers[move.guid] = number
            found.append((move, number))
    return found


def _as_sent(move: Move) -> Move:
    return replace(move, action=RESET, x=None, y=None, is_echo=False) if move.is_echo else move


def _goal(move: Move, guid: str) -> Move:
    """The move, held only to the progress that it made."""
    state = move.state if move.state == "WIN" else None
    return replace(_as_sent(move), guid=guid, state=state, frame_hash=None, animation_hash=None)


def _guid(case: Case, *parts: object) -> str:
    """New, so that no card or copy is ever paired with the result, and the same each time."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr((case.recording_hash, *parts))))


def _writing(play: Replay, case: Case, original: Original, how: str) -> Replay:
    mark = msgspec.json.encode({"from": case.recording_hash, "agent": original.agent, "how": how})
    return replace(play, output=str(case.output), mark=mark)
