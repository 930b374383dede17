"""How often `rank` is wrong, and how often it sees a real difference. With `-s`, it prints the manual's rates."""

import numpy as np
import pytest

from arcledger.analysis.results import Results
from arcledger.analysis.verdicts import verdicts_against
from arcledger.stats.leaders import leaders_among
from skewed import skewed

DRAWS = 1_000


def leaders(scores):
    agents = scores.transpose(0, 2, 1).tolist()
    return np.array(leaders_among(agents, agents))


def verdicts(scores):
    def results(agent, passes):
        rows = [
            {"scorecard_id": f"{agent} {number}", "game_id": f"g{game:02}", "baseline_hash": "b", "run": None}
            | {"score": score, "score_ceiling": score}
            for (number, game), score in np.ndenumerate(passes)
        ]
        return Results(str(agent), [{"scorecard_id": str(agent), "rules": "", "budget": None}], {}, rows, [])

    control, *others = (results(*each) for each in enumerate(scores))
    found = verdicts_against(control, others).rows
    return np.array([found[each]["verdict"] for each in others])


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
    assert rate("verdict", passes, lambda scores: (verdicts(scores) != "unclear").any(), draws=400) <= 0.07


@pytest.mark.parametrize("passes", [1, 3])
def test_agents_that_score_nothing_are_dropped(passes):
    assert rate("zeros", passes, lambda scores: not leaders(scores)[6:].any(), [1] * 6 + [0] * 6, 200) >= 0.9


def test_more_passes_show_the_loss_of_half_the_score():
    halved = [1] * 6 + [0.5] * 6
    dropped = [rate("dropped", n, lambda s: (~leaders(s)[6:]).mean(), halved, 40) for n in (1, 3, 10)]
    worse = [rate("worse", n, lambda s: (verdicts(s)[5:] == "worse").mean(), halved, 40) for n in (1, 3, 10)]
    assert (dropped, worse) == (sorted(dropped), sorted(worse))
    assert min(dropped[-1], worse[-1]) >= 0.85
