"""Which agents cannot be told from the best.

If the agents are alike, any of a game's scores could as well have been another's. So each game's scores are dealt out
among them at random, and the lowest agent is dropped for as long as the real totals vary more than 95% of the deals do.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from arcledger.stats.bootstrap import CONFIDENCE
from arcledger.stats.permutation import DECIMALS

type Agents = Sequence[Sequence[Sequence[float]]]  # By agent and game, the score of each pass.
type _Floats = NDArray[np.float64]

_BATCH, _BATCHES = 100, 20


def leaders_among(floors: Agents, ceilings: Agents, seed: int = 0) -> list[bool]:
    """An agent leads if it does with the unknown plays at their lowest, or with them at their highest."""
    leaders = _leaders(floors, seed) | (_leaders(ceilings, seed) if ceilings != floors else set())
    return [number in leaders for number in range(len(floors))]


def _leaders(agents: Agents, seed: int) -> set[int]:
    passes = np.array([[len(scores) for scores in games] for games in agents])
    totals = np.array([sum(sum(scores) / len(scores) for scores in games) for games in agents]).round(DECIMALS)
    weights = 1 / (1 / passes).sum(axis=1)  # More passes make a total surer.
    # An order that does not depend on the agents' names gives the same deals wherever they are ranked.
    left = np.array(sorted(range(len(agents)), key=lambda number: (totals[number], passes[number].tolist())))
    while np.ptp(totals[left]):
        games = zip(*(agents[number] for number in left.tolist()), strict=True)
        pools = [np.sort(np.fromiter(chain(*game), float)) for game in games]
        deviations = _deviations(totals[left], weights[left])
        if not _is_beyond_chance(float((deviations**2).sum()), pools, passes[left], weights[left], seed):
            break
        left = left[deviations > deviations.min()]
    return set(left.tolist())


def _deviations(totals: _Floats, weights: _Floats) -> _Floats:
    """From the mean of all, each in units of its own noise."""
    return np.asarray((totals - (totals @ weights / weights.sum())[..., None]) * np.sqrt(weights))


def _is_beyond_chance(
    spread: float, pools: list[_Floats], passes: NDArray[np.int64], weights: _Floats, seed: int
) -> bool:
    """It stops dealing once the answer is plain: when too many deals vary as much, or none of the first batch does."""
    chance, starts, as_wide = np.random.default_rng(seed), passes.cumsum(axis=0) - passes, 0
    for _ in range(_BATCHES):
        totals = np.zeros((_BATCH, len(passes)))
        for game, pool in enumerate(pools):
            dealt = chance.permuted(np.tile(pool, (_BATCH, 1)), axis=1)
            totals += np.add.reduceat(dealt, starts[:, game], axis=1) / passes[:, game]
        as_wide += int(((_deviations(totals, weights) ** 2).sum(axis=1) >= spread * (1 - 1e-6)).sum())
        if not as_wide or as_wide >= round((1 - CONFIDENCE) * _BATCH * _BATCHES):
            return not as_wide
    return True
