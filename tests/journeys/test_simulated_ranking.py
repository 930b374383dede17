"""How often `rank` is wrong, and how often it sees a real difference. With `-s`, it prints the manual's rates."""

import numpy as np
import pytest

from arcledger.analysis.verdicts import verdicts_against
from arcledger.stats.leaders import leaders_among
from skewed import MEANS, results, skewed

pytestmark = pytest.mark.usefixtures("few_deals")

DRAWS = 400


def leaders(scores):
    agents = scores.transpose(0, 2, 1).tolist()
    return np.array(leaders_among(agents, agents))


def verdicts(scores):
    control, *others = (results(str(number), passes) for number, passes in enumerate(scores))
    found = verdicts_against(control, others).found
    return np.array([found[each].word for each in others])


def rate(name, passes, outcome, shares=(1,) * 12, draws=DRAWS):
    chance, scale = np.random.default_rng(passes), np.array(shares)[:, None, None]
    found = np.mean([outcome(skewed(chance, 12, passes) * scale) for _ in range(draws)])
    print(f"{name}, {passes} passes: {found:.1%}")
    return found


@pytest.mark.parametrize("passes", [1, 3])
def test_identical_agents_are_seldom_split(passes):
    assert rate("split", passes, lambda scores: not leaders(scores).all()) <= 0.07


@pytest.mark.parametrize("passes", [1, 3])
def test_identical_agents_seldom_get_any_verdict(passes):
    assert rate("verdict", passes, lambda scores: (verdicts(scores) != "unclear").any(), draws=200) <= 0.07


@pytest.mark.parametrize("passes", [1, 3])
def test_agents_that_score_nothing_are_dropped(passes):
    assert rate("zeros", passes, lambda scores: not leaders(scores)[6:].any(), [1] * 6 + [0] * 6, 200) >= 0.9


def test_more_passes_show_the_loss_of_half_the_score():
    halved = [1] * 6 + [0.5] * 6
    dropped = [rate("dropped", n, lambda s: (~leaders(s)[6:]).mean(), halved, 40) for n in (1, 3, 10)]
    worse = [rate("worse", n, lambda s: (verdicts(s)[5:] == "worse").mean(), halved, 40) for n in (1, 3, 10)]
    assert (dropped, worse) == (sorted(dropped), sorted(worse))
    assert min(dropped[-1], worse[-1]) >= 0.85


def test_the_best_with_one_pass_is_seldom_dropped_beside_steady_agents_with_ten():
    chance, steady = np.random.default_rng(0), [np.tile(share * MEANS, (10, 1)).T.tolist() for share in (0.9, 0.8)]
    fields = ([skewed(chance, 1).T.tolist(), *steady] for _ in range(200))
    assert np.mean([not leaders_among(agents, agents)[0] for agents in fields]) <= 0.06
