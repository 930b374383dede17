"""How many passes a difference takes, by a normal approximation to the test over passes."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from arcledger.stats.bootstrap import Scores
from arcledger.stats.permutation import DECIMALS, SIGNIFICANCE

POWER = 0.8


def passes_needed(a: Scores, b: Scores) -> int | None:
    """A side's passes for the observed difference. None without a difference, or without repeats to show the noise."""
    difference = round(float(np.nanmean(b, axis=0).mean() - np.nanmean(a, axis=0).mean()), DECIMALS)
    if not difference or not has_repeats([a, b]):
        return None
    return max(fewest_passes(games_that_differ(a, b)), passes_to_detect(difference, [a, b]))


def passes_to_detect(difference: float, sides: Sequence[Scores], comparisons: int = 1) -> int:
    """A side's passes that would show this difference with a chance of `POWER`, given the noise of these sides."""
    margin = NormalDist().inv_cdf(1 - SIGNIFICANCE / comparisons) + NormalDist().inv_cdf(POWER)
    # Something that hits a whole pass, such as a crash, shows in the totals and not in the games taken one by one.
    totals = [side.mean(axis=1) for side in sides if len(side) > 1 and not np.isnan(side).any()]
    for_noise = 2 * max(noise_of(sides) ** 2, _variance(totals)) * (margin / difference) ** 2
    return max(fewest_passes(sides[0].shape[1], comparisons), math.ceil(for_noise))


def fewest_passes(games: int, comparisons: int = 1) -> int:
    """Even without noise, there must be enough ways to deal the games that differ."""
    passes = 1
    while math.comb(2 * passes, passes) ** max(games, 1) < comparisons / SIGNIFICANCE:
        passes += 1
    return passes


def games_that_differ(a: Scores, b: Scores) -> int:
    return int(np.count_nonzero((np.nanmean(b, axis=0) - np.nanmean(a, axis=0)).round(DECIMALS)))


def has_repeats(sides: Sequence[Scores]) -> bool:
    return any((~np.isnan(side)).sum(axis=0).max() > 1 for side in sides)


def noise_of(sides: Sequence[Scores]) -> float:
    """The standard deviation of one pass's mean over the games."""
    games = [[side[~np.isnan(side[:, game]), game] for side in sides] for game in range(sides[0].shape[1])]
    return math.sqrt(sum(map(_variance, games))) / len(games)


def _variance(sides: list[Scores]) -> float:
    """Between passes of one game. Where no side repeated it, all that the sides differ by is taken for noise."""
    if freedom := sum(len(scores) - 1 for scores in sides):
        return float(sum(len(scores) * scores.var() for scores in sides)) / freedom
    return float(np.concatenate(sides).var(ddof=1)) if len(sides) > 1 else 0
