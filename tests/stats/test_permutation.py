"""The test over passes."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from arcledger.stats.intervals import interval_between
from arcledger.stats.permutation import can_show_loss, permutation_interval
from arcledger.stats.power import passes_needed, passes_to_detect
from skewed import skewed


def test_the_simulation_is_as_skewed_and_as_noisy_as_ducks_passes():
    """Of Duck's 500 public scores 49.6% are 0, their skewness is 3.6, and a pass's total varies by 29% of its mean."""
    scores = skewed(np.random.default_rng(0), 2_000)
    assert np.mean(scores == 0) == pytest.approx(0.5, abs=0.02)
    assert stats.skew(scores, axis=None) >= 3.6
    assert stats.variation(scores.mean(axis=1)) >= 0.29


def test_the_interval_ends_where_scipys_exact_test_starts_to_reject():
    a, b = np.random.default_rng(1).gamma(1, 10, (2, 6))
    a = a[:5]
    low, high = permutation_interval(a[:, None], b[:, None])

    def p_value(shift, side):
        return stats.permutation_test((b - shift, a), lambda x, y: x.mean() - y.mean(), alternative=side).pvalue

    assert p_value(high + 1e-6, "less") <= 0.025 < p_value(high - 1e-6, "less")
    assert p_value(low - 1e-6, "greater") <= 0.025 < p_value(low + 1e-6, "greater")


def test_scores_are_dealt_within_their_game_however_many_each_has():
    a = np.array([[1, 50, 90], [4, 58, np.nan], [2, np.nan, np.nan]])
    b = np.array([[0, 41, 70], [3, 47, 95], [np.nan, 52, np.nan]])

    def p_value(shift):
        differences = []
        for x, y in zip(a.T, b.T - shift, strict=True):
            x, y = x[~np.isnan(x)], y[~np.isnan(y)]
            dealt = map(sum, combinations([*y, *x], len(y)))  # The real deal comes first.
            differences.append([of_b / len(y) - (sum(x) + sum(y) - of_b) / len(x) for of_b in dealt])
        totals = np.array([sum(deal) for deal in product(*differences)])
        return np.mean(totals <= totals[0] + 1e-9)

    _, high = permutation_interval(a, b)
    assert p_value(high + 1e-6) <= 0.025 < p_value(high - 1e-6)


@pytest.mark.parametrize(("passes", "games", "is_enough"), [(3, 1, False), (4, 1, True), (1, 5, False), (1, 6, True)])
def test_few_passes_can_show_nothing(passes, games, is_enough):
    a, b = np.full((passes, games), 100.0), np.zeros((passes, games))
    assert can_show_loss(a, b) == is_enough
    assert permutation_interval(a, b) == ((-100, -100) if is_enough else None)
    assert passes_needed(a, b) is None if passes == 1 else is_enough or passes_needed(a, b) > passes


def test_half_the_difference_takes_four_times_the_passes():
    a, b = skewed(np.random.default_rng(0), 2, 500)
    assert passes_needed(a, a[::-1]) is None
    assert passes_to_detect(0.05, [a, b]) == pytest.approx(4 * passes_to_detect(0.1, [a, b]), abs=4)


@pytest.mark.parametrize("passes", [1, 2, 5])
def test_with_equal_passes_the_verdict_is_that_of_the_deals_alone(passes):
    chance = np.random.default_rng(passes)
    for share in (0.2, 0.5, 1):
        a, b = np.sort(skewed(chance, 2, passes), axis=1) * np.array([1, share])[:, None, None]
        low, high = permutation_interval(b, a)
        assert interval_between(a, b) in {permutation_interval(a, b), (-high, -low)}


def test_the_near_end_of_one_pass_is_that_of_the_exact_test():
    a, b = np.random.default_rng(2).gamma(1, 10, (2, 1, 10)) * np.array([1, 0.3])[:, None, None]
    _, high = permutation_interval(a, b)

    def p_value(shift):
        return stats.permutation_test(
            (b[0] - a[0] - shift,), np.mean, permutation_type="samples", alternative="less"
        ).pvalue

    assert p_value(high + 1e-6) <= 0.025 < p_value(high - 1e-6)


def test_other_games_take_six_whatever_the_passes():
    a, b = skewed(np.random.default_rng(0), 2, 20)
    assert [interval_between(a[:, -games:], b[:, -games:], "games") is None for games in (1, 5, 6)] == [
        True,
        True,
        False,
    ]
