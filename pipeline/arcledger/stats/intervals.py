"""The interval around the difference between two sides. Every verdict comes from here."""

import math
from functools import lru_cache
from typing import Literal

import numpy as np
import scipy

from arcledger.stats.bootstrap import Scores, bootstrap_interval
from arcledger.stats.permutation import DECIMALS, SIGNIFICANCE, permutation_interval

Over = Literal["passes", "games"]
type Interval = tuple[float, float]
type _Frozen = tuple[tuple[int, ...], bytes]

# With fewer, chance alone gives one side every game more often than the test allows.
FEWEST_GAMES = 6


def interval_between(
    a: Scores, b: Scores, over: Over = "passes", seed: int = 0, comparisons: int = 1
) -> Interval | None:
    """For the mean over games of `b - a`. None if no scores could have given a verdict.

    One of several `comparisons` gets its share of the chance of a false one, as Bonferroni's rule has it.
    """
    # Neither the order of a game's plays nor that of the sides may change the deals.
    ours, theirs = (_frozen(np.sort(side, axis=0) if over == "passes" else side) for side in (a, b))
    interval = _interval(min(ours, theirs), max(ours, theirs), over, seed, comparisons)
    return (0 - interval[1], 0 - interval[0]) if interval and theirs < ours else interval


def _frozen(scores: Scores) -> _Frozen:
    return scores.shape, scores.tobytes()


@lru_cache(maxsize=1024)
def _interval(ours: _Frozen, theirs: _Frozen, over: Over, seed: int, comparisons: int) -> Interval | None:
    a, b = (np.frombuffer(cells).reshape(shape) for shape, cells in (ours, theirs))
    if over == "games":
        return bootstrap_interval(a, b, seed) if a.shape[1] >= FEWEST_GAMES else None
    dealt = permutation_interval(a, b, seed, comparisons=comparisons)
    if not dealt or (_plays(a) == _plays(b)).all():
        return dealt
    # Dealing takes the sides to be equally noisy, which matters once they have unequally many plays.
    if min(_plays(a).max(), _plays(b).max()) == 1:
        means = (np.nanmean(side, axis=0)[None] for side in (a, b))
        own = permutation_interval(next(means), next(means), seed, comparisons=comparisons)
    else:
        own = _welch_interval(a, b, SIGNIFICANCE / comparisons)
    return own and (min(dealt[0], own[0]), max(dealt[1], own[1]))


def _plays(scores: Scores) -> Scores:
    return np.asarray((~np.isnan(scores)).sum(axis=0))


def _welch_interval(a: Scores, b: Scores, significance: float) -> Interval:
    """Where a side played a game once, all that the sides differ by there is taken for its noise."""
    differences = np.nanmean(b, axis=0) - np.nanmean(a, axis=0)
    is_lone = np.minimum(_plays(a), _plays(b)) == 1
    variances, freedoms = list(differences[is_lone] ** 2), [1.0] * int(is_lone.sum())
    for side in (a[:, ~is_lone], b[:, ~is_lone]):
        variances += list(np.nanvar(side, axis=0, ddof=1) / _plays(side))
        freedoms += list(_plays(side) - 1)
    margin, total = 0.0, sum(variances)
    if total > 1e-18:
        freedom = total**2 / sum(each**2 / own for each, own in zip(variances, freedoms, strict=True))
        margin = float(scipy.special.stdtrit(freedom, 1 - significance)) * math.sqrt(total) / len(differences)
    centre = float(differences.mean())
    return round(centre - margin, DECIMALS), round(centre + margin, DECIMALS)
