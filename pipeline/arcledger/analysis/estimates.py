"""The difference between two sides and how sure it is. `compare` and the report both show this."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from arcledger.analysis.bootstrap import CONFIDENCE, Scores, difference_interval
from arcledger.analysis.permutation import can_show_loss, permutation_interval
from arcledger.runtime.database import Connection, Row
from arcledger.tables.totals import Sides, fetch_for_sides

Over = Literal["passes", "games"]
type Basis = tuple[str, str]  # Game id and baseline hash.
type _Frozen = tuple[tuple[int, ...], bytes]

_QUESTIONS = {
    "passes": "Asked over passes: would B differ from A if both played these same games again?",
    "games": "Asked over games: would B differ from A on other games like these?",
}
_TOO_FEW = {
    "passes": "There are too few passes for an interval.",
    "games": "There are too few games and passes for an interval.",
}
# With fewer, chance alone gives one side every game more often than the test allows.
_FEWEST_LONE_GAMES = 6
_LEVEL_MEANS = """
    SELECT side, game_id, level, avg(score ORDER BY score) AS score, avg(points_lost ORDER BY points_lost) AS lost
    FROM level_scores
    JOIN (SELECT DISTINCT side, recording_hash, run FROM side_passes) USING (recording_hash, run)
    WHERE score IS NOT NULL
    GROUP BY side, game_id, level
    ORDER BY ALL
"""


@dataclass
class SideScores:
    scores: dict[Basis, dict[str, float]] = field(default_factory=dict)  # By scorecard. No score counts 0.
    headroom: dict[Basis, list[float]] = field(default_factory=dict)  # From each pass's score to its ceiling.
    levels: dict[tuple[str, int], Row] = field(default_factory=dict)  # Each one's mean `score`, and points `lost`.

    def unknown(self, shared: list[Basis]) -> float:
        return fmean(fmean(self.headroom[basis]) for basis in shared)

    def ids(self, shared: list[Basis]) -> list[str]:
        return sorted({card for basis in shared for card in self.scores[basis]})

    def matrix(self, shared: list[Basis]) -> Scores:
        return np.array([[self.scores[basis].get(card, np.nan) for basis in shared] for card in self.ids(shared)])


def scores_by_side(tables: Connection, sides: Sides) -> defaultdict[str, SideScores]:
    found: defaultdict[str, SideScores] = defaultdict(SideScores)
    query = """FROM side_passes WHERE game_id IS NOT NULL QUALIFY count(score) OVER (PARTITION BY side, game_id) > 0
        ORDER BY scorecard_id, game"""
    for row in fetch_for_sides(tables, query, sides):
        side, basis, score = found[row["side"]], (row["game_id"], row["baseline_hash"]), row["score"] or 0
        side.scores.setdefault(basis, {})[row["scorecard_id"]] = score
        side.headroom.setdefault(basis, []).append(row["score_ceiling"] - score)
    for row in fetch_for_sides(tables, _LEVEL_MEANS, sides):
        found[row["side"]].levels[row["game_id"], row["level"]] = row
    return found


class Estimate(NamedTuple):
    over: Over
    difference: float  # B minus A.
    interval: tuple[float, float] | None
    is_decidable: bool

    @property
    def is_regression(self) -> bool:
        return bool(self.interval and self.interval[1] < 0)

    @property
    def sentences(self) -> list[str]:
        """What was asked, and the answer."""
        if not self.interval:
            return [_QUESTIONS[self.over], _TOO_FEW[self.over]]
        (low, high), doubt = (
            self.interval,
            "that may be chance" if self.is_decidable else "too few scores differ to tell",
        )
        verdict = "B is worse" if high < 0 else "B is better" if low > 0 else doubt
        return [_QUESTIONS[self.over], f"The {CONFIDENCE:.0%} interval is {low:+.2f} to {high:+.2f}: {verdict}."]


def passes_in(scores: Scores) -> int:
    """A harness that opens a scorecard for each game has many scorecards and still one pass."""
    return int((~np.isnan(scores)).sum(axis=0).max())


def estimate(a: Scores, b: Scores, seed: int = 0, over: Over | None = None) -> Estimate:
    a_means, b_means = np.nanmean(a, axis=0), np.nanmean(b, axis=0)
    has_lone_side = min(passes_in(a), passes_in(b)) == 1
    over = over or ("games" if has_lone_side else "passes")
    difference = round(float(b_means.mean()) - float(a_means.mean()), 9)
    # Over games with one pass, each game's difference is all the evidence that there is.
    is_by_means = has_lone_side and over == "games"
    if is_by_means and len(a_means) < _FEWEST_LONE_GAMES:
        return Estimate(over, difference, None, is_decidable=False)
    # Resampled in one order whichever side is A, so that swapping the sides only turns the interval round.
    ours, theirs = (a.shape, a.tobytes()), (b.shape, b.tobytes())
    interval = _interval(min(ours, theirs), max(ours, theirs), seed, over)
    if interval and theirs < ours:
        interval = (0 - interval[1], 0 - interval[0])
    evidence = (a_means[None], b_means[None]) if is_by_means else (a, b)
    is_decidable = interval is not None and (difference >= 0 or interval[1] < 0 or can_show_loss(*evidence))
    return Estimate(over, difference, interval, is_decidable)


@lru_cache(maxsize=1)
def _interval(a: _Frozen, b: _Frozen, seed: int, over: Over) -> tuple[float, float] | None:
    ours, theirs = (np.frombuffer(cells).reshape(shape) for shape, cells in (a, b))
    return (permutation_interval if over == "passes" else difference_interval)(ours, theirs, seed)
