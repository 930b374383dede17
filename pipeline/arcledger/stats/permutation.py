"""The uncertainty of a difference when the games are held fixed: a permutation test within each game.

If A and B are alike, any of a game's scores could as well have been B's. SciPy's `permutation_test` cannot keep to
such groups, so the scores are dealt out here.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from arcledger.stats.bootstrap import CONFIDENCE, RESAMPLES, Scores

SIGNIFICANCE = round((1 - CONFIDENCE) / 2, 9)  # One-sided.
DECIMALS = 9  # Scores that agree this far are ties, in whatever order they were summed.
_FAR_END_OF_ONE_PASS = 5  # It leaves out 0.5% where the other leaves out 2.5%.


def permutation_interval(
    a: Scores, b: Scores, seed: int = 0, deals: int = RESAMPLES, comparisons: int = 1
) -> tuple[float, float] | None:
    """The values of the mean over games of `b - a` that the test does not reject, or None if it can reject none.

    One of several `comparisons` gets its share of the chance of a false alarm, as Bonferroni's rule has it.
    """
    significance = SIGNIFICANCE / comparisons
    deals = max(deals, math.ceil(2 / significance))
    games = list(_games(a, b))
    possible = math.prod(math.comb(len(x) + len(y), len(y)) for x, y in games)
    if 1 / possible > significance:
        return None
    if possible <= deals:
        moves = np.zeros((1, 2))
        for x, y in games:
            every = _every_deal(len(x), len(y))
            own = np.column_stack([_points_moved(x, y, every), _passes_moved(len(x), len(y), every)])
            moves = (moves[:, None] + own).reshape(-1, 2)
    else:
        dealt, passes = _random_deals(tuple((len(x), len(y)) for x, y in games), deals, seed)
        scoring = [(x, y, own) for (x, y), own in zip(games, dealt, strict=True) if x.any() or y.any()]
        moves = np.column_stack([sum((_points_moved(*game) for game in scoring), np.zeros(len(passes))), passes])
    # Taking `shift` from all of B's scores ties a deal with the real one when `shift * passes` equals `points`.
    points, passes = moves[moves[:, 1] > 0].T
    shifts = np.sort(points / passes).round(DECIMALS) + 0.0
    # Deals that move nothing tie at every shift, so they use up part of each tail.
    tail = max(0, math.floor(significance * len(moves)) - (len(moves) - len(shifts)))
    # A single pass tends to miss an agent's rare wins, so the gap may be wider than it shows.
    far = tail // _FAR_END_OF_ONE_PASS if len(a) == len(b) == 1 else tail
    middle = shifts[len(shifts) // 2]
    return float(shifts[far if middle < 0 else tail]), float(shifts[-1 - (far if middle > 0 else tail)])


def can_show_loss(a: Scores, b: Scores) -> bool:
    """Whether the test would call B worse if B had each game's lowest scores. Ties and few passes prevent that."""
    chance = 1.0
    for x, y in _games(a, b):
        pooled = np.sort(np.concatenate([x, y])).round(DECIMALS)
        is_tied = pooled == pooled[len(y) - 1]
        chance *= math.comb(int(is_tied.sum()), int(is_tied[: len(y)].sum())) / math.comb(len(pooled), len(y))
    return chance <= SIGNIFICANCE


def _games(a: Scores, b: Scores) -> Iterator[tuple[Scores, Scores]]:
    return ((x[~np.isnan(x)], y[~np.isnan(y)]) for x, y in zip(a.T, b.T, strict=True))


def _every_deal(of_a: int, of_b: int) -> NDArray[np.bool_]:
    """One row a deal, true for the scores that go to B. A's real scores come first."""
    places = range(of_a + of_b)
    return np.array([[place in chosen for place in places] for chosen in map(set, combinations(places, of_b))])


@lru_cache(maxsize=4)  # A report compares many pairs with the same numbers of passes.
def _random_deals(sizes: tuple[tuple[int, int], ...], count: int, seed: int) -> tuple[list[NDArray[np.bool_]], Scores]:
    """Those of each game, and the passes that each deal moves over all the games."""
    chance, reals = np.random.default_rng(seed), (np.arange(of_a + of_b) >= of_a for of_a, of_b in sizes)
    dealt = [np.vstack([real, chance.permuted(np.tile(real, (count, 1)), axis=1)]) for real in reals]
    return dealt, np.sum([_passes_moved(*size, own) for size, own in zip(sizes, dealt, strict=True)], axis=0)


def _points_moved(x: Scores, y: Scores, deals: NDArray[np.bool_]) -> Scores:
    """For each deal, the points that B gives up, weighted by their effect on the game's difference."""
    taken, given = deals[:, : len(x)], ~deals[:, len(x) :]
    return np.asarray((given @ y - taken @ x) * (1 / len(x) + 1 / len(y)))


def _passes_moved(of_a: int, of_b: int, deals: NDArray[np.bool_]) -> Scores:
    """The same for its passes."""
    return np.asarray((~deals[:, of_a:]).sum(axis=1) * (1 / of_a + 1 / of_b))
