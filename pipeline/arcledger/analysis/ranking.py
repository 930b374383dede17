"""Ranking agents as far as their passes allow."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from arcledger.analysis.answers import Answer
from arcledger.analysis.compare import describe_detection
from arcledger.analysis.results import MEASURE_NAMES, UNITS, Basis, Measure, Results, results_of
from arcledger.analysis.sides import Side, listed, unfinished_among
from arcledger.analysis.verdicts import Verdicts, verdicts_against
from arcledger.runtime.advising import how_to_set
from arcledger.runtime.database import Row
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import count_of
from arcledger.stats.leaders import leaders_among


@dataclass
class Ranking(Answer):
    """A row for each agent, best first within its set of games. The first note says who leads."""

    doubts: list[str]  # The last of the notes, which say what keeps totals from being plain ones.
    measure: Measure
    reference: str | None

    @property
    def columns(self) -> list[str]:
        return list(self.rows[0])


def rank(
    agents: Sequence[Side],
    against: Side | None = None,
    measure: Measure = "score",
    detect: float | None = None,
    seed: int = 0,
) -> Ranking:
    results = results_of(agents)
    if not any(each.games for each in results):
        raise UsageError("no agent has a score, so there is nothing to rank. `arcledger check` says why.")
    sets, rows, notes = _by_game_set(results, measure), dict[Results, Row](), list[str]()
    for number, members in enumerate(sets, 1):
        leaders = _leaders(rivals := [each for each in members if each.games], measure, seed)
        rows |= {
            each: _row(each, number, each in leaders if len(rivals) > 1 and each.games else None) for each in members
        }
        if len(rivals) > 1:
            notes.append(_sentence(leaders, rivals, measure, f" of set {number}" if len(sets) > 1 else ""))
    if len(results) == 1:
        remedy = how_to_set("agent", "'{folder}'")
        notes.append(f"There is one agent, and nobody to rank it with. If each folder is one, {remedy}.")
    if len(sets) > 1:
        notes.append(f"Agents are ranked only within each of {len(sets):,} sets that share games, baselines and rules.")
    if len(terms := {each.terms for each in results}) > 1:
        notes += (f"Under {one}: {listed([e.name for e in results if e.terms == one])}." for one in sorted(terms))
    verdicts = None
    if against:
        verdicts = verdicts_against(results_of([against])[0], results, measure, seed)
        rows.setdefault(verdicts.reference, _row(verdicts.reference, None, None))
        rows = {each: row | verdicts.rows[each] for each, row in rows.items()}
        notes += verdicts.sentences
    notes += _noise(sets, measure)
    if detect is not None:
        notes.append(_detection(detect, sets, verdicts, measure))
    doubts = list(_doubts(results))
    return Ranking(list(rows.values()), notes + doubts, doubts, measure, against.name if against else None)


def describe_leaders(leaders: Sequence[str], rivals: int) -> str:
    """Without a full stop."""
    if len(leaders) == 1:
        return f"{leaders[0]} leads alone, ahead of {count_of(rivals - 1, 'other agent')}"
    return f"{len(leaders):,} of {rivals:,} are level at the top"


def _by_game_set(results: list[Results], measure: Measure) -> list[list[Results]]:
    """The widest set comes first."""
    total, sets = "score" if measure == "score" else "mean_levels", defaultdict(list)
    for each in sorted(results, key=lambda each: (not each.games, -round(each.total.get(total) or 0, 9), each.name)):
        sets[tuple(sorted({row["game_id"] for row in each.passes} - {None})), tuple(each.with_baseline)].append(each)
    return [sets[key] for key in sorted(sets, key=lambda key: (-len(key[0]), -len(sets[key]), key))]


def _leaders(rivals: list[Results], measure: Measure, seed: int) -> list[Results]:
    if len(rivals) < 2:
        return []
    floors, ceilings = (
        [[each.values(basis, measure, at_best=at_best) for basis in each.with_baseline] for each in rivals]
        for at_best in (False, True)
    )
    return [each for each, leads in zip(rivals, leaders_among(floors, ceilings, seed), strict=True) if leads]


def _sentence(leaders: list[Results], rivals: list[Results], measure: Measure, where: str) -> str:
    by = MEASURE_NAMES[measure]
    order = " Their order may be chance." if len(leaders) > 1 else ""
    games = count_of(len(rivals[0].with_baseline), "game")
    return f"{describe_leaders([each.name for each in leaders], len(rivals))}, by {by} on {games}{where}.{order}"


def _row(side: Results, game_set: int | None, is_leader: bool | None) -> Row:
    total, finished = side.total, {card["is_finished"] for card in side.scorecards}
    return {
        "agent": side.name,
        "passes": total.get("passes", 0),
        "games": total.get("games", 0),
        "mean_score": total.get("score"),
        "mean_levels": total.get("mean_levels"),
        "is_leader": is_leader,
        "set": game_set,
        "score_ceiling": total.get("score_ceiling"),
        "score_low": total.get("low"),
        "score_high": total.get("high"),
        "stddev_score": _spread(side, "score"),
        "is_finished": False if False in finished else None if None in finished else True,
    }


def _spread(side: Results, measure: Measure) -> float | None:
    """The standard deviation of its whole passes."""
    games: list[Basis] = list(side.games)
    if not games or min(len(side.games[basis]) for basis in games) < 2:
        return None
    return float(side.matrix(games, measure)[: side.pass_count(games)].mean(axis=1).std(ddof=1))


def _noise(sets: list[list[Results]], measure: Measure) -> Iterator[str]:
    spreads = [{each: s for each in members if (s := _spread(each, measure)) is not None} for members in sets]
    if not any(spreads):
        yield "No agent repeated all of its games, so nothing shows directly how far two passes differ."
    for own in filter(None, spreads):
        freedom = [each.pass_count(list(each.games)) - 1 for each in own]
        pooled = fmean([spread**2 for spread in own.values()], freedom) ** 0.5
        widest = max(own, key=lambda each: own[each])
        totals = widest.matrix(list(widest.games), measure).mean(axis=1)
        span = (
            ""
            if np.isnan(totals).any()
            else f" Those of {widest.name} run from {min(totals):.2f} to {max(totals):.2f}."
        )
        where = f" on {count_of(len(widest.games), 'game')}" if len(sets) > 1 else ""
        yield (
            f"An agent's passes{where} have a standard deviation of {pooled:.2f} {UNITS[measure]}, "
            f"going by the {count_of(len(own), 'agent')} with repeats.{span}"
        )


def _detection(difference: float, sets: list[list[Results]], verdicts: Verdicts | None, measure: Measure) -> str:
    """On the reference's games, or else on the widest set."""
    scored = [rivals for members in sets if (rivals := [each for each in members if each.games])]
    sides = next((rivals for rivals in scored if verdicts and verdicts.reference in rivals), scored[0])
    scores = [each.matrix(list(each.with_baseline), measure) for each in sides]
    if len(scores) == 1 and len(scores[0]) == 1:
        return "One pass of one agent shows no noise, so --detect has nothing to go by."
    return describe_detection(difference, scores, measure, verdicts.comparisons if verdicts else 1)


def _doubts(results: list[Results]) -> Iterator[str]:
    marked = {
        "Did not finish": [each for each in results if unfinished_among(each.scorecards)],
        "With interrupted plays": [each for each in results if any(r["is_interrupted"] for r in each.passes)],
        "With plays that a second try replaced": [each for each in results if each.replaced],
        "With empty plays, which count 0": [each for each in results if any(r["is_empty"] for r in each.passes)],
        "With plays that are unknown, and count 0": [
            each for each in results if each.total.get("score_ceiling", 0) - (each.total.get("score") or 0) > 1e-9
        ],
        "With more passes of some games than of others": [
            each for each in results if len(set(map(len, each.with_baseline.values()))) > 1
        ],
        "With runs that only a card tells of": [e for e in results if any(r["unrecorded_runs"] for r in e.passes)],
        "Ran with uncommitted changes": [each for each in results if any(c["is_dirty"] for c in each.scorecards)],
        "Under a budget, so not official": [each for each in results if each.scorecards[0]["budget"]],
    }
    for words, sides in marked.items():
        if sides:
            yield f"{words}: {'all' if len(sides) == len(results) > 1 else listed([each.name for each in sides])}."
