"""Simulated scores of a weak agent, as skewed and as noisy as Duck's, and the real verdicts on them."""

import numpy as np
from scipy import stats

from arcledger.analysis import compare
from arcledger.analysis.gate import Gate
from arcledger.analysis.results import Results

_SPREAD = (np.arange(25) + 0.5) / 25
_SUCCESS, _SIZE = stats.beta.ppf(_SPREAD, 0.6, 0.6), stats.lognorm.ppf(_SPREAD, 0.85, scale=1.7)
MEANS = _SUCCESS * _SIZE


def skewed(chance, *shape):
    """The last axis has 25 games. Half of all scores are 0, and a few games give most of the total."""
    return (chance.random((*shape, 25)) < _SUCCESS) * _SIZE * chance.gamma(1.25, 1 / 1.25, (*shape, 25))


def cut_to(scores, plays):
    """Only so many plays of each game."""
    return np.where(np.arange(len(scores))[:, None] < plays, scores, np.nan)


def results(name, scores):
    """A side, as the tables would give it."""
    rows = [
        {"scorecard_id": f"{name} {number}", "pass": number, "game": f"g{game:02}", "game_id": f"g{game:02}-v1"}
        | {"baseline_hash": "b", "run": None, "score": score, "score_ceiling": score, "actions": 1}
        | dict.fromkeys(("is_interrupted", "is_empty"), False)
        for (number, game), score in np.ndenumerate(scores)
        if not np.isnan(score)
    ]
    card = {"scorecard_id": name, "agent": name, "rules": ""}
    card |= dict.fromkeys(
        (
            "budget",
            "is_finished",
            "is_dirty",
            "config",
            "commit",
            "model",
            "tags",
            "unscored_recordings",
            "unrecorded_runs",
        )
    )
    return Results(name, [card], {}, rows, [], 0)


def fails_the_gate(a, b):
    return bool(Gate(on_regression=True).judge(compare.compare_results(results("a", a), results("b", b))).failures)
