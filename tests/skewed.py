"""Simulated scores of a weak agent, as skewed and as noisy as Duck's."""

import numpy as np
from scipy import stats


def skewed(chance, *shape):
    """The last axis has 25 games. Half of all scores are 0, and a few games give most of the total."""
    spread = (np.arange(25) + 0.5) / 25
    success, size = stats.beta.ppf(spread, 0.6, 0.6), stats.lognorm.ppf(spread, 0.85, scale=1.7)
    return (chance.random((*shape, 25)) < success) * size * chance.gamma(1.25, 1 / 1.25, (*shape, 25))
