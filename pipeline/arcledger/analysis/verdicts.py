"""Every agent against a control, by the gate's test over passes, with one chance of a false verdict among them all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from arcledger.analysis.doubts import passes
from arcledger.analysis.results import Measure, Results, results_of
from arcledger.analysis.sides import agents_in, find_side, listed
from arcledger.runtime.database import Connection, Row
from arcledger.runtime.errors import UsageError
from arcledger.stats.permutation import permutation_interval
from arcledger.stats.power import fewest_passes

_BLANK: Row = dict.fromkeys(("difference", "low", "high"))


@dataclass
class Verdicts:
    reference: Results  # One of the agents, if one has just its plays.
    rows: dict[Results, Row]
    comparisons: int
    sentences: list[str]


def verdicts_against(
    reference: Results, agents: Sequence[Results], measure: Measure = "score", seed: int = 0
) -> Verdicts:
    """An agent that is a part of the reference, or that holds all of it, gets no verdict of its own."""
    if not reference.games:
        raise UsageError(
            f"{reference.name} has no score, so nothing can be set against it. `arcledger check` says why."
        )
    twins = [each for each in agents if _overlap(each, reference) and each.runs == reference.runs]
    twins = [each for each in twins if each.games.keys() == reference.games.keys()]
    name, reference = reference.name, min(twins, key=lambda each: each.name != reference.name, default=reference)
    rows = {each: _BLANK | {"verdict": "unclear"} for each in agents}
    overlapping = [reference, *(each for each in agents if _overlap(each, reference))]
    rows |= {each: _BLANK | {"verdict": "reference"} for each in overlapping}
    others = [each for each in agents if each not in overlapping and each.shared_with(reference)]
    rows |= {each: _verdict(reference, each, measure, seed, len(others)) for each in others}

    tally = Counter(rows[each]["verdict"] for each in agents)
    sentences = [f"Against {name}: {tally['better']:,} better, {tally['worse']:,} worse, {tally['unclear']:,} unclear."]
    if blind := [each for each in others if rows[each]["low"] is None]:
        needed = passes(fewest_passes(min(len(each.shared_with(reference)) for each in blind), len(others)))
        names = listed([each.name for each in blind])
        sentences.append(f"No scores could have given {names} a verdict. That takes {needed} a side, or more games.")
    if akin := [each.name for each in overlapping if each is not reference]:
        sentences.append(f"With no verdict, as they are a part of it or hold all of it: {listed(akin)}.")
    if partly := [each.name for each in others if each.games.keys() != reference.games.keys()]:
        sentences.append(f"Compared only on the games that they share with it: {listed(partly)}.")
    if apart := [each.name for each in agents if not each.shared_with(reference)]:
        sentences.append(f"They share no game id, baseline and rules with it: {listed(apart)}.")
    return Verdicts(reference, rows, max(len(others), 1), sentences)


def against_control(tables: Connection, control: str | None) -> tuple[dict[str, Row], list[str]]:
    """Each agent's verdict, and what to say of them. A control that has not played yet stops no build."""
    if control is None:
        return {}, []
    try:
        reference, *agents = results_of([find_side(tables, control), *agents_in(tables)])
        verdicts = verdicts_against(reference, agents)
    except UsageError as error:
        return {}, [f"There are no verdicts against the control, because {error}"]
    return {each.name: verdicts.rows[each] for each in agents}, verdicts.sentences


def _overlap(a: Results, b: Results) -> bool:
    """Two agents may well have plays with the same bytes, so they must also have a scorecard in common."""
    ours, theirs = ({card["scorecard_id"] for card in side.scorecards} for side in (a, b))
    return bool(ours & theirs and a.runs and (a.runs <= b.runs or b.runs <= a.runs))


def _verdict(a: Results, b: Results, measure: Measure, seed: int, comparisons: int) -> Row:
    """Where plays are unknown, each end of the interval takes them at what pushes it furthest out."""
    games = a.shared_with(b)

    def interval(*, a_at_best: bool = False, b_at_best: bool = False) -> tuple[float, float] | None:
        ours, theirs = a.matrix(games, measure, at_best=a_at_best), b.matrix(games, measure, at_best=b_at_best)
        return permutation_interval(ours, theirs, seed, comparisons=comparisons)

    row = _BLANK | {"difference": round(b.mean(games, measure) - a.mean(games, measure), 9), "verdict": "unclear"}
    lower = interval(a_at_best=True)
    upper = interval(b_at_best=True) if a.unknown(games, measure) or b.unknown(games, measure) else lower
    if not lower or not upper:
        return row
    low, high = lower[0], upper[1]
    return row | {"low": low, "high": high, "verdict": "better" if low > 0 else "worse" if high < 0 else "unclear"}
