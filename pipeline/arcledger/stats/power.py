"""How many passes a difference takes, by a normal approximation to the test over passes."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from arcledger.stats.bootstrap import Scores
from arcledger.stats.permutation import DECIMALS, SIGNIFICANCE

POWER = 0.8
_MOST_STEPS = 100_000


def passes_needed(a: Scores, b: Scores) -> int | None:
    """A side's passes for the observed difference. None without a difference, or without repeats to show the noise."""
    difference = round(float(np.nanmean(b, axis=0).mean() - np.nanmean(a, axis=0).mean()), DECIMALS)
    if not difference or not has_repeats([a, b]):
        return None
    return max(fewest_passes(games_that_differ(a, b)), passes_to_detect(difference, [a, b]))


def passes_to_detect(difference: float, sides: Sequence[Scores], comparisons: int = 1) -> int:
    """A side's passes that would show this difference with a chance of `POWER`, given the noise of these sides."""
    variances = game_variances(sides)
    for_noise = variances.sum() / _allowed_variance(difference, len(variances), comparisons)
    return max(fewest_passes(len(variances), comparisons), math.ceil(for_noise))


def plays_to_detect(difference: float, sides: Sequence[Scores]) -> list[int]:
    """As `passes_to_detect`, with the fewest plays in all. Each game has at least one, and the noisy ones have more."""
    variances = game_variances(sides)
    allowed, deviations = _allowed_variance(difference, len(variances)), np.sqrt(variances)
    # In proportion to the deviations is best. From a little below that, each further play goes where it helps most.
    plays = np.maximum(1, np.floor(0.9 * deviations * deviations.sum() / allowed) - 1).astype(np.int64)
    if plays.sum() > _MOST_STEPS:
        return [max(1, math.ceil(each)) for each in deviations * deviations.sum() / allowed]
    while (variances / plays).sum() > allowed:
        plays[np.argmax(variances / plays / (plays + 1))] += 1
    if sum(math.log(math.comb(2 * each, each)) for each in np.minimum(plays, 9).tolist()) < -math.log(SIGNIFICANCE):
        plays = np.maximum(plays, fewest_passes(len(plays)))
    return [int(each) for each in plays]


def _allowed_variance(difference: float, games: int, comparisons: int = 1) -> float:
    """Of one side's sum over its games."""
    margin = NormalDist().inv_cdf(1 - SIGNIFICANCE / comparisons) + NormalDist().inv_cdf(POWER)
    return (games * difference / margin) ** 2 / 2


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


def game_variances(sides: Sequence[Scores]) -> Scores:
    """Between the plays of each game."""
    games = [[side[~np.isnan(side[:, game]), game] for side in sides] for game in range(sides[0].shape[1])]
    variances = np.array(list(map(_variance, games)))
    # Something that hits a whole pass, such as a crash, shows in the totals and not in the games taken one by one.
    totals = _variance([side.sum(axis=1) for side in sides if len(side) > 1 and not np.isnan(side).any()])
    return variances * max(1, totals / variances.sum()) if variances.any() else variances


def _variance(sides: list[Scores]) -> float:
    """Between passes of one game. Where no side repeated it, all that the sides differ by is taken for noise."""
    if freedom := sum(len(scores) - 1 for scores in sides):
        return float(sum(len(scores) * scores.var() for scores in sides)) / freedom
    return float(np.concatenate(sides).var(ddof=1)) if len(sides) > 1 else 0
