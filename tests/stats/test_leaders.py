"""The test that finds the leaders."""

import numpy as np
import pytest

from arcledger.stats.leaders import leaders_among
from skewed import skewed


def leaders(*agents):
    return leaders_among(agents, agents)


@pytest.mark.parametrize(("passes", "games", "is_enough"), [(3, 1, False), (4, 1, True), (1, 5, False), (1, 6, True)])
def test_two_agents_part_when_the_gates_test_can_part_them(passes, games, is_enough):
    assert leaders([[100] * passes] * games, [[0] * passes] * games) == [True, not is_enough]


def test_equal_agents_share_their_fate():
    good, bad = [[50]] * 8, [[0]] * 8
    assert leaders(bad, good, bad, good) == [False, True, False, True]
    assert leaders(bad, bad) == [True, True]


def test_one_low_pass_is_not_dropped_for_what_others_differ_by():
    first, second = ([[start + step for step in range(40)]] for start in (30, 20))
    assert leaders(first, second, [[38]]) == [True, False, True]


def test_an_agent_is_not_placed_by_its_unknown_plays():
    good, unknown = [[50] * 5], [[0] * 5]
    assert leaders_among([good, unknown], [good, [[100] * 5]]) == [True, None]
    assert leaders_among([good, unknown], [good, [[10] * 5]]) == [True, False]


def test_one_large_win_does_not_make_leaders_of_agents_that_score_nothing():
    field = [*skewed(np.random.default_rng(0), 20, 1).transpose(0, 2, 1).tolist(), *[[[0]] * 25] * 4]
    assert leaders(*field, [[100], *[[0]] * 24])[20:24] == [False] * 4
