"""How often the gate fires on simulated agents."""

import numpy as np
import pytest

from arcledger.stats.bootstrap import difference_interval


def simulate(chance, games, handicap):
    """Five scorecards a side. Games differ in difficulty, and scores are skewed as weak agents' are."""
    difficulty = chance.gamma(1.5, 8, games)
    a, b = (np.minimum(100, share * difficulty * chance.gamma(3, 1 / 3, (5, games))) for share in (1, handicap))
    return difference_interval(a, b)


@pytest.mark.parametrize("games", [1, 3, 25])
def test_the_gate_seldom_fires_on_identical_agents(games):
    chance = np.random.default_rng(games)
    assert np.mean([simulate(chance, games, 1)[1] < 0 for _ in range(200)]) <= 0.05


def test_the_gate_catches_an_agent_half_as_good():
    chance = np.random.default_rng(0)
    assert np.mean([simulate(chance, 25, 0.5)[1] < 0 for _ in range(40)]) >= 0.95
