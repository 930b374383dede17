"""Whose noise says how many plays a difference takes."""

from collections.abc import Sequence
from typing import NamedTuple

from arcledger.analysis.results import MEASURE_NAMES, Basis, Measure, Results
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import passes
from arcledger.stats.bootstrap import Scores
from arcledger.stats.power import POWER, has_repeats, passes_to_detect

NO_NOISE = "One pass of one agent shows no noise, so --detect has nothing to go by."


class Noise(NamedTuple):
    games: list[Basis]
    sides: list[Scores]
    whose: str  # It follows "going by".

    def describe_detection(self, difference: float, measure: Measure, comparisons: int = 1) -> tuple[int, str]:
        """The passes a side, and the sentence."""
        needed = passes_to_detect(difference, self.sides, comparisons)
        among = f", as one of {comparisons:,} comparisons," if comparisons > 1 else ""
        return needed, (
            f"To detect a difference of {difference:g} in {MEASURE_NAMES[measure]} {POWER:.0%} of the time{among} "
            f"takes about {passes(needed)} a side, going by {self.whose}."
        )


def check_difference(difference: float | None) -> None:
    if difference is not None and not 1e-6 <= difference < float("inf"):
        raise UsageError("--detect is a difference above 0, such as 0.3.")


def noise_among(
    reference: Results | None, best: Sequence[Results], games: list[Basis], measure: Measure
) -> Noise | None:
    """That of the reference, or else of the best agents. One that scores nothing has no noise, and would mislead."""
    if reference and has_repeats([own := reference.matrix(games, measure)]):
        notes = f" ({', '.join(reference.notes)})" if reference.notes else ""
        return Noise(games, [own], f"the passes of {reference.name}{notes}")
    sides = {each.name: each.matrix(games, measure) for each in best}
    if repeated := [name for name, scores in sides.items() if has_repeats([scores])]:
        whose = " and ".join(repeated) if len(repeated) < 3 else f"the {len(repeated):,} leaders that have several"
        return Noise(games, list(sides.values()), f"the passes of {whose}")
    if len(sides) < 2:
        return None
    whose = " and ".join(sides) if len(sides) < 3 else f"the {len(sides):,} leaders"
    return Noise(games, list(sides.values()), f"all that {whose} differ by, as none was repeated")
