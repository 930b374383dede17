"""The verdict between two sides, for `compare`, the gate, `rank`, the control and the report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from arcledger.analysis.results import Measure, Results
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import count_of, passes
from arcledger.stats.intervals import Interval, Over, interval_between
from arcledger.stats.permutation import can_show_loss
from arcledger.stats.power import fewest_passes


class Verdict(NamedTuple):
    difference: float  # B minus A, on the games that they share.
    interval: Interval | None
    is_decidable: bool  # Scores like these could have shown a difference in this direction.

    @property
    def word(self) -> Literal["better", "worse", "unclear"]:
        low, high = self.interval or (0, 0)
        return "better" if low > 0 else "worse" if high < 0 else "unclear"

    @property
    def swapped(self) -> "Verdict":
        interval = self.interval and (0 - self.interval[1], 0 - self.interval[0])
        return Verdict(0 - self.difference, interval, self.is_decidable)

    @property
    def columns(self) -> dict[str, object]:
        low, high = self.interval or (None, None)
        return {"difference": self.difference, "low": low, "high": high, "verdict": self.word}


def verdict_between(
    a: Results, b: Results, measure: Measure = "score", over: Over = "passes", seed: int = 0, comparisons: int = 1
) -> Verdict:
    """They must share a game. Each end of the interval takes the unknown plays at what pushes it furthest out."""
    games = a.shared_with(b)
    ours, theirs = a.matrix(games, measure), b.matrix(games, measure)
    lower = interval_between(a.matrix(games, measure, at_best=True), theirs, over, seed, comparisons)
    upper = interval_between(ours, b.matrix(games, measure, at_best=True), over, seed, comparisons)
    difference = round(b.mean(games, measure) - a.mean(games, measure), 9) + 0.0
    if not lower or not upper:
        return Verdict(difference, None, is_decidable=False)
    # With one pass on a side, each game's difference is all the evidence that there is.
    if min(len(ours), len(theirs)) == 1:
        ours, theirs = (np.nanmean(side, axis=0)[None] for side in (ours, theirs))
    is_shown = not difference or lower[0] > 0 or upper[1] < 0
    could_show = can_show_loss(ours, theirs) if difference < 0 else can_show_loss(theirs, ours)
    return Verdict(difference, (lower[0], upper[1]), is_shown or could_show)


@dataclass
class Verdicts:
    """Every agent against one reference, with one chance of a false verdict among them all."""

    name: str
    reference: Results  # One of the agents, if one has just its plays.
    found: dict[Results, Verdict]
    akin: list[Results]  # The reference, and those that are a part of it or hold all of it. They get no verdict.

    @property
    def comparisons(self) -> int:
        return max(len(self.found), 1)

    def between(self, a: Results, b: Results) -> Verdict | None:
        """None unless one of them is the reference."""
        if b is self.reference and a in self.found:
            return self.found[a].swapped
        return self.found.get(b) if a is self.reference else None

    def columns_of(self, agent: Results) -> dict[str, object]:
        blank = dict.fromkeys(("difference", "low", "high")) | {
            "verdict": "reference" if agent in self.akin else "unclear"
        }
        return self.found[agent].columns if agent in self.found else dict(blank)

    def notes_on(self, agent: Results) -> list[str]:
        if agent in self.akin:
            return [] if agent is self.reference else ["shares its plays with the reference"]
        if agent not in self.found:
            return ["no game in common with the reference"]
        shared, notes = len(agent.shared_with(self.reference)), []
        if agent.games.keys() != self.reference.games.keys():
            notes.append(f"compared on {count_of(shared, 'game')}")
        if not self.found[agent].interval:
            notes.append(f"a verdict takes {passes(max(2, fewest_passes(shared, self.comparisons)))} a side")
        return notes

    def sentence(self, agents: Sequence[Results]) -> str:
        tally = Counter(self.columns_of(each)["verdict"] for each in agents)
        return (
            f"Against {self.name}: {tally['better']:,} better, {tally['worse']:,} worse, {tally['unclear']:,} unclear."
        )


def verdicts_against(
    reference: Results, agents: Sequence[Results], measure: Measure = "score", seed: int = 0
) -> Verdicts:
    if not reference.games:
        raise UsageError(
            f"{reference.name} has no score, so nothing can be set against it. `arcledger check` says why."
        )
    twins = [each for each in agents if _overlap(each, reference) and each.runs == reference.runs]
    twins = [each for each in twins if each.games.keys() == reference.games.keys()]
    name, reference = reference.name, min(twins, key=lambda each: each.name != reference.name, default=reference)
    akin = [reference, *(each for each in agents if _overlap(each, reference))]
    others = [each for each in agents if each not in akin and each.shared_with(reference)]
    found = {each: verdict_between(reference, each, measure, "passes", seed, len(others)) for each in others}
    return Verdicts(name, reference, found, akin)


def _overlap(a: Results, b: Results) -> bool:
    """Two agents may well have plays with the same bytes, so they must also have a scorecard in common."""
    ours, theirs = ({card["scorecard_id"] for card in side.scorecards} for side in (a, b))
    return bool(ours & theirs and a.runs and (a.runs <= b.runs or b.runs <= a.runs))
