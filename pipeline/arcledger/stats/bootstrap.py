"""The uncertainty of a difference between two sides' scores."""

import math
import warnings

import numpy as np
import scipy
from numpy.typing import NDArray

type Scores = NDArray[np.float64]  # Passes by games, NaN where a game has fewer plays.

CONFIDENCE = 0.95
RESAMPLES = 9_999


def bootstrap_interval(a: Scores, b: Scores, seed: int = 0) -> tuple[float, float] | None:
    """An interval for the mean over games of `b - a`, or None with one game and one pass a side.

    Games are resampled in pairs, and each side's passes on their own.
    """
    sizes = a.shape[1], len(a), len(b)
    varied = [axis for axis, size in enumerate(sizes) if size > 1]
    if not varied:
        return None

    def difference(*drawn: NDArray[np.int64], axis: int = -1) -> Scores:
        times_drawn: list[NDArray[np.float64]] = [np.ones(1)] * len(sizes)
        for which, indices in zip(varied, drawn, strict=True):
            times_drawn[which] = (indices[..., None] == np.arange(sizes[which])).sum(axis=-2, dtype=np.float64)
        games, of_a, of_b = times_drawn
        return np.asarray(((_game_means(b, of_b) - _game_means(a, of_a)) * games).sum(axis=-1) / sizes[0])

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", scipy.stats.DegenerateDataWarning)
        result = scipy.stats.bootstrap(
            [np.arange(sizes[which]) for which in varied],
            difference,
            n_resamples=RESAMPLES,
            batch=max(1, 2**22 // max(sizes) ** 2),
            confidence_level=_widened(max(sizes[0], min(sizes[1:]), 2)),
            method="percentile",
            rng=np.random.default_rng(seed),
        )
    return float(result.confidence_interval.low), float(result.confidence_interval.high)


def _game_means(scores: Scores, weights: NDArray[np.float64]) -> Scores:
    """Where no drawn pass has a game, the game keeps its mean over all of them."""
    totals, counts = weights @ np.nan_to_num(scores), weights @ ~np.isnan(scores)
    return np.where(counts > 0, totals / np.maximum(counts, 1), np.nanmean(scores, axis=0))


def _widened(size: int) -> float:
    """Percentiles of a small sample's bootstrap are too narrow. These cover as Student's t would."""
    quantile = math.sqrt(size / (size - 1)) * scipy.stats.t.ppf((1 + CONFIDENCE) / 2, size - 1)
    return min(float(2 * scipy.stats.norm.cdf(quantile) - 1), 1 - 2 / RESAMPLES)
