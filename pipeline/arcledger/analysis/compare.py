"""Comparing two agents or scorecards."""

from dataclasses import dataclass

import numpy as np

from arcledger.analysis.bootstrap import CONFIDENCE, Scores, difference_interval
from arcledger.analysis.sides import Side
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import count_of
from arcledger.tables.database import Connection, Row, fetch

TABLES = ("runs", "level_scores", "game_scores", "scorecard_scores")
COLUMNS = ("scope", "game_id", "level", "a", "b", "difference", "low", "high")

_EXPLAINED_SHARE = 0.8
_MOST_LEVELS = 10
_LEVEL_LOSSES = """
    WITH best_runs AS (
        SELECT recording_hash, run FROM runs WHERE list_contains($1, scorecard_id) AND list_contains($2, game_id)
        QUALIFY row_number() OVER (PARTITION BY scorecard_id, game_id ORDER BY score DESC, recording_hash, run) = 1
    )
    SELECT game_id, level, avg(score ORDER BY scorecard_id) AS score, avg(points_lost ORDER BY scorecard_id) AS lost
    FROM level_scores SEMI JOIN best_runs USING (recording_hash, run)
    GROUP BY game_id, level
    ORDER BY game_id, level
"""

type _Basis = tuple[str, str, str]  # Game id, baseline hash and rules.


@dataclass
class Comparison:
    """Every difference is B minus A."""

    rows: list[Row]
    notes: list[str]
    is_regression: bool


@dataclass
class _Side:
    name: str
    scorecards: list[Row]
    scores: dict[_Basis, dict[str, float]]

    def ids(self, shared: list[_Basis]) -> list[str]:
        return sorted({card for basis in shared for card in self.scores[basis]})

    def matrix(self, shared: list[_Basis]) -> Scores:
        return np.array([[self.scores[basis].get(card, np.nan) for basis in shared] for card in self.ids(shared)])


def compare(tables: Connection, reference: Side, candidate: Side, seed: int = 0) -> Comparison:
    a, b = _side(tables, reference), _side(tables, candidate)
    shared = sorted(a.scores.keys() & b.scores.keys())
    if not shared:
        raise UsageError(f"{a.name} and {b.name} share no scored game id, baseline and rules, so nothing compares.")
    a_scores, b_scores = a.matrix(shared), b.matrix(shared)
    a_means, b_means = np.nanmean(a_scores, axis=0), np.nanmean(b_scores, axis=0)
    interval = difference_interval(a_scores, b_scores, seed)
    overall = _row("overall", None, None, float(a_means.mean()), float(b_means.mean()))
    overall["low"], overall["high"] = interval or (None, None)
    games = [
        _row("game", basis[0], None, float(x), float(y)) for basis, x, y in zip(shared, a_means, b_means, strict=True)
    ]

    notes = [
        f"A is {a.name} and B is {b.name}. B − A is {overall['difference']:+.2f} over {count_of(len(shared), 'game')}."
    ]
    if interval:
        verdict = "B is worse" if interval[1] < 0 else "B is better" if interval[0] > 0 else "that may be chance"
        notes.append(f"The {CONFIDENCE:.0%} interval is {interval[0]:+.2f} to {interval[1]:+.2f}: {verdict}.")
    else:
        notes.append("One game and one scorecard a side give no interval.")
    if lone := [side.name for side, scores in ((a, a_scores), (b, b_scores)) if len(scores) == 1]:
        notes.append(
            f"With one scorecard for {' and for '.join(lone)}, run-to-run noise is unknown and is not in this."
        )
    notes.append("In a level's row, the difference is its effect on the overall one.")
    notes += [note for side in (a, b) for note in _left_out(side, shared)]
    rows = [overall, *sorted(games, key=lambda row: row["difference"]), *_main_levels(tables, a, b, shared)]
    return Comparison(rows, notes, bool(interval and interval[1] < 0))


def _side(tables: Connection, side: Side) -> _Side:
    scores: dict[_Basis, dict[str, float]] = {}
    query = "FROM game_scores WHERE list_contains(?, scorecard_id) AND score IS NOT NULL"
    for row in fetch(tables, query, side.ids):
        scores.setdefault((row["game_id"], row["baseline_hash"], row["rules"]), {})[row["scorecard_id"]] = row["score"]
    return _Side(side.name, side.scorecards, scores)


def _row(scope: str, game_id: str | None, level: int | None, a: float, b: float) -> Row:
    return dict(zip(COLUMNS, (scope, game_id, level, a, b, b - a, None, None), strict=True))


def _left_out(side: _Side, shared: list[_Basis]) -> list[str]:
    notes = []
    if own := sorted(basis[0] for basis in side.scores.keys() - set(shared)):
        notes.append(f"Left out, as only {side.name} has a score for them: {', '.join(own)}.")
    if unscored := sum(card["unscored_recordings"] for card in side.scorecards):
        notes.append(f"Left out: {count_of(unscored, 'unscored recording')} of {side.name}.")
    return notes


def _main_levels(tables: Connection, a: _Side, b: _Side, shared: list[_Basis]) -> list[Row]:
    """The levels that moved the total most. Their `difference` is in points of the total."""
    game_ids = [basis[0] for basis in shared]
    losses = (fetch(tables, _LEVEL_LOSSES, side.ids(shared), game_ids) for side in (a, b))
    levels = [
        _row("level", x["game_id"], x["level"], x["score"], y["score"])
        | {"difference": (x["lost"] - y["lost"]) / len(shared)}
        for x, y in zip(*losses, strict=True)
    ]
    levels.sort(key=lambda row: -abs(row["difference"]))
    unexplained = _EXPLAINED_SHARE * sum(abs(row["difference"]) for row in levels)
    main: list[Row] = []
    while unexplained > 1e-9 and len(main) < _MOST_LEVELS:
        main.append(levels[len(main)])
        unexplained -= abs(main[-1]["difference"])
    return main
