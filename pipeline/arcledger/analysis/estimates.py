"""The difference between two sides and how sure it is. `compare` and the report both show this."""

from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from arcledger.stats.bootstrap import CONFIDENCE, Scores, difference_interval
from arcledger.stats.permutation import can_show_loss, permutation_interval

Over = Literal["passes", "games"]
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
        doubt = "the scores are the same" if low == high == 0 else doubt
        verdict = "B is worse" if high < 0 else "B is better" if low > 0 else doubt
        return [_QUESTIONS[self.over], f"The {CONFIDENCE:.0%} interval is {low:+.2f} to {high:+.2f}: {verdict}."]


def _passes_in(scores: Scores) -> int:
    return int((~np.isnan(scores)).sum(axis=0).max())


def estimate(a: Scores, b: Scores, seed: int = 0, over: Over | None = None) -> Estimate:
    a_means, b_means = np.nanmean(a, axis=0), np.nanmean(b, axis=0)
    has_lone_side = min(_passes_in(a), _passes_in(b)) == 1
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
