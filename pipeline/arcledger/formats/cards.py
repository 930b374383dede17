"""Cards, in the shapes that the server, the toolkit and the Duck harness write them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, pairwise
from typing import Any

import msgspec

from arcledger.formats.about import About, read_about
from arcledger.formats.documents import Int, convert, parse_fields
from arcledger.formats.endings import duck_ending
from arcledger.formats.thoughts import amount_in, count_in
from arcledger.formats.writers.duck import spending_in
from arcledger.runtime.problems import UnreadableError
from arcledger_schemas.codes import FindingCode

_MOST_DEPTH = 6
_MOST_ACTIONS = 2**31 - 1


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
    about: About = About()
    card_number: int = 0  # A file of results can hold several cards.
    duck_pass: int | None = None
    events: int | None = None  # The number of lines in Duck's log of the run.
    seconds_by_level: list[float] | None = None  # At the end of each completed level, and then of the run.
    tokens_by_level: list[int] | None = None
    tokens_by_action: list[tuple[int | None, int | None]] | None = None
    total_tokens: int | None = None
    has_only_output_tokens: bool = False
    cost_usd: float | None = None
    ending: str | None = None
    end_note: str | None = None
    started_at: str | None = None
    seconds: float | None = None  # How long the play lasted.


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
    mapped_tokens: Any = None
    mapped_cost_usd: Any = None
    mapped_without_counts: Any = None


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


class _LastEvent(msgspec.Struct):
    state: str | None = None


class _DuckRun(msgspec.Struct):
    """A `…_viewer_data.json` file, or an entry of `benchmark.json`."""

    game_id: str
    actions_per_level: list[Int]
    levels_completed: Int
    pass_index: Int | None = None
    final_score: float | None = None
    base_actions_per_level: list[Int] | None = None
    events: Int | None = msgspec.field(default=None, name="eventCount")
    last_event: _LastEvent | None = msgspec.field(default=None, name="lastEvent")
    state: Any = None  # The viewer's file calls it `status`.
    status: Any = None
    solver_note: Any = None
    started_at: Any = None
    final_wallclock_seconds: Any = None


def read_card(document: Any) -> list[CardRun] | None:
    """The runs on each card in `document`, at any depth, or None if it holds no card."""
    if not (cards := list(_cards_in(document, {}, _MOST_DEPTH))):
        return None
    for number, (runs, fields) in enumerate(cards):
        about = read_about(fields)
        for run in runs:
            run.about, run.card_number = about, number
    return [run for runs, _ in cards for run in runs]


def read_scorecard(text: bytes) -> list[CardRun]:
    runs = read_card(_without_histories(text) or parse_fields(text))
    if runs is None:
        raise UnreadableError(
            FindingCode.NOT_A_RECORDING, "the JSON holds neither steps nor a card, expected one or the other"
        )
    return runs


def with_spending(runs: list[CardRun], text: bytes) -> list[CardRun]:
    """`runs` are those of `text`. Duck's `benchmark.json` states their times and tokens in its lists of actions."""
    for run, spent in zip(runs, spending_in(text), strict=False):
        for name, value in spent._asdict().items():
            setattr(run, name, value)
    return runs


class _Benchmark(msgspec.Struct):
    game_runs: list[_DuckRun]
    start_time: Any = None
    end_time: Any = msgspec.UNSET
    solver_label: Any = None


def _without_histories(text: bytes) -> Any:
    """Duck's `benchmark.json` also lists every action, which would take far more memory than its counts."""
    if b'"game_runs"' in text:
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            return msgspec.to_builtins(msgspec.json.decode(text, type=_Benchmark))
    return None


def _cards_in(value: Any, around: dict[str, Any], depth: int) -> Iterator[tuple[list[CardRun], dict[str, Any]]]:
    """Each card's runs, and its fields over those of the objects around it, such as a result file's `agent`."""
    if isinstance(value, str):
        value = card_in_text(value)
    if isinstance(value, dict):
        around = around | {key: child for key, child in value.items() if child is not None}
        if value.keys() >= {"game_runs", "end_time"}:  # Duck leaves it null while the run goes on.
            around["is_finished"] = value["end_time"] is not None
        if (runs := _runs_on(value, is_outermost=depth == _MOST_DEPTH)) is not None:
            yield runs, around
            return
    for child in (value.values() if isinstance(value, dict) else value) if isinstance(value, dict | list) else ():
        if depth and isinstance(child, dict | list | str):
            yield from _cards_in(child, around, depth - 1)


def card_in_text(text: str) -> Any:
    """Some harnesses keep the card as a string of JSON. None for any other text."""
    if text.lstrip().startswith("{") and ('"environments"' in text or '"total_plays"' in text):
        with suppress(UnreadableError):
            return parse_fields(text.encode())
    return None


def _runs_on(card: dict[str, Any], *, is_outermost: bool) -> list[CardRun] | None:
    games, tallies = card.get("environments"), card.get("cards")
    # Other documents have keys of these names too.
    has_games = isinstance(games, list) and any(isinstance(game, dict) and "runs" in game for game in games)
    has_tallies = isinstance(tallies, dict) and any(map(_is_tally, tallies.values()))
    is_empty = (games == [] or tallies == {}) and is_outermost
    if has_games or has_tallies or is_empty:
        return _scorecard_runs(convert(card, _Scorecard))
    if _is_tally(card):
        return _tally_runs(convert(card, _Tally), None)
    if card and all(map(_is_tally, card.values())):
        return _scorecard_runs(convert({"cards": card}, _Scorecard))
    if "level_actions" in card and "guid" in card and is_outermost:
        run = convert(card, _ScoredRun)
        return [_scored_run(run, run.id)]
    if isinstance(card.get("game_runs"), list):
        return _duck_runs(convert(card, _Benchmark).game_runs)
    if card.keys() >= {"actions_per_level", "pass_index", "game_id"}:
        return _duck_runs([convert(card, _DuckRun)])
    return None


def _duck_runs(runs: list[_DuckRun]) -> list[CardRun]:
    """`benchmark.json` lists the passes one after another."""
    passes: defaultdict[str, Iterator[int]] = defaultdict(count)
    return [
        CardRun(
            run.game_id,
            None,
            run.last_event.state if run.last_event else None,
            run.levels_completed,
            min(sum(run.actions_per_level), _MOST_ACTIONS),
            None,
            run.actions_per_level or None,
            run.final_score,
            run.base_actions_per_level or None,
            duck_pass=next(passes[run.game_id]) if run.pass_index is None else run.pass_index,
            events=run.events,
            ending=ending,
            end_note=end_note,
            started_at=run.started_at if isinstance(run.started_at, str) else None,
            seconds=amount_in(run.final_wallclock_seconds),
        )
        for run in runs
        for ending, end_note in [duck_ending(run.state or run.status, run.solver_note)]
    ]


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
    found = CardRun(game_id, run.guid or None, *counts, run.score, known_baseline)
    found.total_tokens, found.cost_usd = count_in(run.mapped_tokens), amount_in(run.mapped_cost_usd)
    found.ending = "uncounted" if run.mapped_without_counts else None
    return found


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
            # A game can be won in the middle of its last level.
            ends = totals if state == "WIN" and totals[-1:] >= [actions] else [*totals, actions]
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
