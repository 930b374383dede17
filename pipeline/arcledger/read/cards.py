"""Official cards, in the shapes that the server and the toolkit write them.

Only counts and scores are taken, so an API key or a user's name on a card goes no further.
"""

from itertools import pairwise
from typing import Any

import msgspec

from arcledger.read.documents import Int, convert
from arcledger.runtime.problems import UnreadableError


class CardRun(msgspec.Struct):
    game_id: str | None
    guid: str | None
    state: str | None
    levels_completed: int | None
    actions: int | None
    resets: int | None
    level_actions: list[int] | None
    score: float | None = None
    baseline_actions: list[int] | None = None
    card_id: str | None = None
    is_competition: bool | None = None
    line: int | None = None


class _ScoredRun(msgspec.Struct):
    id: str | None = None
    guid: str | None = None
    state: str | None = None
    levels_completed: Int | None = None
    actions: Int | None = None
    resets: Int | None = None
    score: float | None = None
    level_actions: list[Int] | None = None
    level_baseline_actions: list[Int] | None = None


class _ScoredGame(msgspec.Struct):
    id: str
    runs: list[_ScoredRun] = []


class _Tally(msgspec.Struct):
    """A game's unscored card: parallel lists with one slot a run."""

    actions: list[Int]
    game_id: str | None = None
    guids: list[str | None] | None = None
    states: list[str] | None = None
    resets: list[Int | None] | None = None
    levels_completed: list[Int] | None = None
    scores: list[Int] | None = None
    actions_by_level: list[list[tuple[Int, Int]] | None] | None = None


class _Scorecard(msgspec.Struct):
    card_id: str | None = None
    competition_mode: bool | None = None
    environments: list[_ScoredGame] | None = None
    cards: dict[str, _Tally] = {}


def read_card(document: Any) -> list[CardRun] | None:
    """The runs on a card, or None if `document` is no card."""
    if not isinstance(document, dict):
        return None
    if isinstance(document.get("environments"), list) or isinstance(document.get("cards"), dict):
        return _scorecard_runs(convert(document, _Scorecard))
    if _is_tally(document):
        return _tally_runs(convert(document, _Tally), None)
    if document and all(map(_is_tally, document.values())):
        return _scorecard_runs(convert({"cards": document}, _Scorecard))
    if "level_actions" in document and "guid" in document:
        run = convert(document, _ScoredRun)
        return [_scored_run(run, run.id)]
    return None


def read_scorecard(document: Any) -> list[CardRun]:
    runs = read_card(document)
    if runs is None:
        raise UnreadableError("not-a-recording", "the JSON has no `environments` or `cards`, expected a scorecard")
    return runs


def _is_tally(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("actions"), list) and "states" in value


def _scorecard_runs(card: _Scorecard) -> list[CardRun]:
    runs = [_scored_run(run, game.id) for game in card.environments or [] for run in game.runs]
    runs += [run for game_id, tally in card.cards.items() for run in _tally_runs(tally, game_id)]
    for run in runs:
        run.card_id = card.card_id or None
        # A scored card leaves the mode out when it is off. A tally never states it.
        run.is_competition = bool(card.competition_mode) if card.environments else card.competition_mode
    return runs


def _scored_run(run: _ScoredRun, game_id: str | None) -> CardRun:
    baseline = run.level_baseline_actions
    known_baseline = baseline if baseline and min(baseline) > 0 else None  # The toolkit writes -1 for none.
    counts = run.state, run.levels_completed, run.actions, run.resets, run.level_actions or None
    return CardRun(game_id, run.guid or None, *counts, run.score, known_baseline)


def _tally_runs(tally: _Tally, game_id: str | None) -> list[CardRun]:
    def slot[T](values: list[T] | None, index: int) -> T | None:
        return values[index] if values and index < len(values) else None

    # Too few guids cannot be told apart by position.
    guids = tally.guids if len(tally.guids or []) == len(tally.actions) else None
    runs = []
    for index, actions in enumerate(tally.actions):
        state = slot(tally.states, index)
        levels = slot(tally.levels_completed or tally.scores, index)
        totals = _totals_by_level(slot(tally.actions_by_level, index))
        level_actions = None
        # A list shorter than the stated levels is incomplete, and says nothing certain.
        if (totals or levels == 0) and len(totals) >= (levels or 0):
            levels = len(totals)
            ends = totals if state == "WIN" else [*totals, actions]
            level_actions = [after - before for before, after in pairwise([0, *ends])]
        counts = state, levels, actions, slot(tally.resets, index), level_actions
        runs.append(CardRun(game_id or tally.game_id, slot(guids, index) or None, *counts))
    return runs


def _totals_by_level(pairs: list[tuple[int, int]] | None) -> list[int]:
    """The cumulative actions at each completed level. A card also notes a drop in levels, which ends the list."""
    totals: list[int] = []
    for level, total in pairs or []:
        if level != len(totals) + 1:
            break
        totals.append(total)
    return totals
