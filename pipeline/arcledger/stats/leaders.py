"""Which agents cannot be told from the best.

If the agents are alike, any of a game's scores could as well have been another's. So each game's scores are dealt out
among them at random. The lowest agent is set aside for as long as the real totals vary more, or the lowest lies further
down, than in all but 2.5% of the deals. It is behind if it also loses to some other in the test of that pair.
"""

from collections.abc import Sequence
from itertools import chain, zip_longest

import numpy as np
from numpy.typing import NDArray

from arcledger.stats.intervals import interval_between
from arcledger.stats.permutation import DECIMALS, SIGNIFICANCE

type Agents = Sequence[Sequence[Sequence[float]]]  # By agent and game, the score of each pass.
type _Floats = NDArray[np.float64]

_BATCH, _BATCHES = 100, 20
_TIE = 1 - 1e-6


def leaders_among(floors: Agents, ceilings: Agents, seed: int = 0) -> list[bool | None]:
    """None for an agent that is behind with its unknown plays at their lowest, and not with them at their highest."""
    leaders, places = _leaders(floors, seed), list[bool | None]()
    for number, (floor, ceiling) in enumerate(zip(floors, ceilings, strict=True)):
        at_best = [*floors[:number], ceiling, *floors[number + 1 :]]
        is_open = number not in leaders and ceiling != floor and number in _leaders(at_best, seed)
        places.append(None if is_open else number in leaders)
    return places


def _leaders(agents: Agents, seed: int) -> set[int]:
    passes = np.array([[len(scores) for scores in games] for games in agents])
    totals = np.array([sum(sum(scores) / len(scores) for scores in games) for games in agents]).round(DECIMALS)
    weights = 1 / (1 / passes).sum(axis=1)  # More passes make a total surer.
    # An order that does not depend on the agents' names gives the same deals wherever they are ranked.
    order = sorted(range(len(agents)), key=lambda number: (totals[number], passes[number].tolist()))
    left = np.array(order)
    while np.ptp(totals[left]):
        games = zip(*(agents[number] for number in left.tolist()), strict=True)
        pools = [np.sort(np.fromiter(chain(*game), float)) for game in games]
        deviations = _deviations(totals[left], weights[left])
        # Two agents are one pair, and its own test decides.
        if len(agents) > 2 and not _is_beyond_chance(deviations, pools, passes[left], weights[left], seed):
            break
        left = left[deviations > deviations.min()]
    matrices = [np.array(list(zip_longest(*games, fillvalue=np.nan)), float) for games in agents]

    def loses(number: int) -> bool:
        betters = (other for other in reversed(order) if totals[other] > totals[number])
        intervals = (interval_between(matrices[other], matrices[number], seed=seed) for other in betters)
        return any(interval and interval[1] < 0 for interval in intervals)

    return {number for number in order if number in left or not loses(number)}


def _deviations(totals: _Floats, weights: _Floats) -> _Floats:
    """From the mean of all, each in units of its own noise."""
    return np.asarray((totals - (totals @ weights / weights.sum())[..., None]) * np.sqrt(weights))


def _is_beyond_chance(
    real: _Floats, pools: list[_Floats], passes: NDArray[np.int64], weights: _Floats, seed: int
) -> bool:
    """One large win swamps how far the totals vary, and leaves the lowest of them alone. So either test will do.

    It stops dealing once the answer is plain: when too many deals are as extreme, or none of the first two batches is.
    """
    chance, starts, as_extreme = np.random.default_rng(seed), passes.cumsum(axis=0) - passes, np.zeros(2, int)
    for batch in range(_BATCHES):
        totals = np.zeros((_BATCH, len(passes)))
        for game, pool in enumerate(pools):
            dealt = chance.permuted(np.tile(pool, (_BATCH, 1)), axis=1)
            totals += np.add.reduceat(dealt, starts[:, game], axis=1) / passes[:, game]
        deviations = _deviations(totals, weights)
        as_wide, as_low = (
            (deviations**2).sum(axis=1) >= (real**2).sum() * _TIE,
            deviations.min(axis=1) <= real.min() * _TIE,
        )
        as_extreme += [as_wide.sum(), as_low.sum()]
        if as_extreme.min() >= SIGNIFICANCE * _BATCH * _BATCHES:
            return False
        if batch and not as_extreme.min():
            return True
    return True
