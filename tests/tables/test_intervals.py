"""How often the interval over passes holds the true mean."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

from arcledger.tables.graph import query_of
from planted import database

TRIALS = 400
SPREAD = (np.arange(25) + 0.5) / 25
# As in test_permutation.py, which shows that these scores are at least as skewed and as noisy as Duck's.
SUCCESS, SIZE = stats.beta.ppf(SPREAD, 0.6, 0.6), stats.lognorm.ppf(SPREAD, 0.85, scale=1.7)


def coverage(games, passes):
    """The share of simulated agents whose interval holds their true mean, or None if they get no interval."""
    chance, shape = np.random.default_rng(0), (TRIALS, games, passes)
    success, size = (np.array([chance.permutation(each)[:games] for _ in range(TRIALS)]) for each in (SUCCESS, SIZE))
    scores = (chance.random(shape) < success[..., None]) * size[..., None] * chance.gamma(1.25, 1 / 1.25, shape)
    side, game, card = (each.ravel() for each in np.indices(shape))
    rows = pl.DataFrame(
        {"side": side, "game": game.astype(str), "scorecard_id": card.astype(str), "score": scores.ravel()}
    )
    with database().cursor() as tables:
        tables.register("simulated", rows)
        found = tables.sql(f"""
            WITH side_passes AS (
                SELECT *, game AS game_id, score AS score_ceiling, score AS played_score,
                    NULL AS started_at, 0 AS levels, scorecard_id AS pass
                FROM simulated
            ),
            side_games AS ({query_of("side_games")})
            SELECT low, high FROM ({query_of("side_totals")}) ORDER BY side
        """).fetchall()
    if found[0] == (None, None):
        return None
    truth, (low, high) = (success * size).mean(axis=1), np.array(found).T
    return np.mean((low <= truth) & (truth <= high))


@pytest.mark.parametrize(("games", "passes"), [(25, 3), (25, 5), (25, 20), (10, 5), (5, 10), (2, 25), (1, 50)])
def test_an_interval_holds_the_true_mean_nine_times_in_ten(games, passes):
    assert 0.9 <= coverage(games, passes) <= 0.99


@pytest.mark.parametrize(("games", "passes"), [(25, 2), (10, 3), (1, 30)])
def test_too_few_plays_give_no_interval(games, passes):
    assert coverage(games, passes) is None
