"""How often the real interval holds, and the real gate fires. With `-s`, it prints the manual's rates."""

import numpy as np
import pytest

from arcledger.analysis.verdicts import verdict_between
from arcledger.stats.power import passes_needed, passes_to_detect, plays_to_detect
from skewed import MEANS, cut_to, fails_the_gate, results, skewed

pytestmark = pytest.mark.usefixtures("few_deals")

DRAWS = 500
PLAN = np.array(plays_to_detect(0.9, [skewed(np.random.default_rng(0), 2_000)]))
# How to draw a reference's passes, and its share of the candidate's mean.
REFERENCES = {
    "alike": (skewed, 1),
    "steady": (lambda chance, passes: np.tile(MEANS, (passes, 1)), 1),
    "weaker": (lambda chance, passes: 0.2 * skewed(chance, passes), 0.2),
}
PLAYS = {"1, 1": (1, 1), "3, 3": (3, 3), "10, 1": (10, 1), "10, 3": (10, 3), "20, 3": (20, 3), "plan": (PLAN, PLAN)}


@pytest.mark.sampled
@pytest.mark.parametrize("plays", PLAYS)
@pytest.mark.parametrize("reference", REFERENCES)
def test_the_interval_holds_the_truth(reference, plays):
    (draw, share), (of_a, of_b), chance, held = REFERENCES[reference], PLAYS[plays], np.random.default_rng(0), 0
    for _ in range(DRAWS):
        a, b = cut_to(draw(chance, np.max(of_a)), of_a), cut_to(skewed(chance, np.max(of_b)), of_b)
        low, high = verdict_between(results("a", a), results("b", b)).interval
        held += low <= (1 - share) * MEANS.mean() <= high
    print(f"{reference}, {plays}: {held / DRAWS:.0%}")
    assert held / DRAWS >= 0.91


def failures(share, plays, draws):
    chance = np.random.default_rng(0)
    pairs = ([cut_to(side, plays) for side in skewed(chance, 2, np.max(plays))] for _ in range(draws))
    return np.mean([fails_the_gate(a, share * b) for a, b in pairs])


@pytest.mark.parametrize("plays", [5, PLAN], ids=["passes", "plan"])
def test_the_gate_seldom_fires_on_identical_agents(plays):
    assert failures(1, plays, 200) <= 0.05


def test_five_passes_catch_the_loss_of_half_the_score():
    assert failures(0.5, 5, 100) >= 0.9


def test_the_passes_and_the_plan_that_it_asks_for_are_enough():
    a, b = skewed(np.random.default_rng(1), 2, 500) * np.array([1, 0.6])[:, None, None]
    needed, plan = passes_needed(a, b), np.array(plays_to_detect(a.mean() - b.mean(), [a, b]))
    assert passes_to_detect(a.mean() - b.mean(), [a, b]) == needed
    assert plan.min() == 1
    assert plan.sum() <= 0.7 * 25 * needed
    assert 0.7 <= failures(0.6, needed, 100) <= 0.92
    assert 0.7 <= failures(0.6, plan, 100) <= 0.92
