"""The test that finds the leaders."""

import pytest

from arcledger.stats.leaders import leaders_among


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


def test_an_agent_is_not_dropped_for_its_unknown_plays():
    good, unknown = [[50] * 5], [[0] * 5]
    assert leaders_among([good, unknown], [good, [[100] * 5]]) == [True, True]
    assert leaders_among([good, unknown], [good, [[10] * 5]]) == [True, False]
