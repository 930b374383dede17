"""Ranking agents as far as their passes allow."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import polars as pl

from arcledger.analysis.answers import Answer
from arcledger.analysis.noise import NO_NOISE, Noise, check_difference, noise_among
from arcledger.analysis.results import MEASURE_NAMES, UNITS, Measure, Results, bounds_of, results_of
from arcledger.analysis.sides import Side, agents_in, find_side
from arcledger.analysis.verdicts import Verdicts, verdicts_against
from arcledger.project.params import Score
from arcledger.runtime.advising import how_to_set
from arcledger.runtime.database import Connection, Row
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import count_of
from arcledger.tables.workbench import Workbench

type _Places = dict[Results, bool | None]  # For each agent with a rival, whether it leads. None is not placed.

_PASSES = pl.Schema(
    {"side": pl.Int64, "game_id": pl.String, "baseline_hash": pl.String, "pass": pl.Int64}
    | {"score": pl.Float64, "score_ceiling": pl.Float64}
)


@dataclass
class Ranking(Answer):
    """A row for each agent, best first within its set of games. The first note says who leads."""

    measure: Measure
    results: dict[str, Results]
    verdicts: Verdicts | None = None
    noise: Noise | None = None
    unplaced: Sequence[str] = ()

    @property
    def columns(self) -> list[str]:
        return list(self.rows[0])

    @property
    def reference(self) -> str | None:
        return self.verdicts.name if self.verdicts else None


def rank(
    agents: Sequence[Side],
    against: Side | None = None,
    measure: Measure = "score",
    detect: float | None = None,
    seed: int = 0,
) -> Ranking:
    check_difference(detect)
    results = results_of(agents)
    if not any(each.games for each in results):
        raise UsageError("no agent has a score, so there is nothing to rank. `arcledger check` says why.")
    sets, places = _by_game_set(results, measure), _places(results, measure, seed)
    verdicts = verdicts_against(results_of([against])[0], results, measure, seed) if against else None
    rows = {each: _row(each, number, places) for number, members in enumerate(sets, 1) for each in members}
    lines = [_who_leads(sets, places, measure)]
    if verdicts:
        rows.setdefault(verdicts.reference, _row(verdicts.reference, None, places))
        for each, row in rows.items():
            row |= verdicts.columns_of(each) | {"notes": row.pop("notes") + verdicts.notes_on(each)}
        lines.append(verdicts.sentence(results))
    noise = _noise(sets, places, verdicts.reference if verdicts else None, measure)
    if detect is None:
        lines.append(_describe_spread(sets[0], places, measure))
    else:
        comparisons = verdicts.comparisons if verdicts else 1
        needed, sentence = noise.describe_detection(detect, measure, comparisons) if noise else (None, NO_NOISE)
        rows = {each: row | {"passes_needed": needed} for each, row in rows.items()}
        lines.append(sentence)
    named, unplaced = {each.name: each for each in results}, [each.name for each in places if places[each] is None]
    return Ranking(list(rows.values()), lines, measure, named, verdicts, noise, unplaced)


def rank_with_control(tables: Connection, control: str | None) -> Ranking | None:
    """None if no agent has a score. A control that has not played yet stops no build."""
    agents = agents_in(tables)
    try:
        return rank(agents, None if control is None else find_side(tables, control, agents))
    except UsageError as error:
        if control is None or not (ranking := rank_with_control(tables, None)):
            return None
        ranking.notes.insert(1, f"There are no verdicts against the control, because {error}")
        return ranking


def _by_game_set(results: list[Results], measure: Measure) -> list[list[Results]]:
    """The widest set that has a score comes first."""
    total, sets = "score" if measure == "score" else "mean_levels", defaultdict(list)
    for each in sorted(results, key=lambda each: (not each.games, -round(each.total.get(total) or 0, 9), each.name)):
        sets[tuple(sorted({row["game_id"] for row in each.passes} - {None}))].append(each)
    return [
        sets[key] for key in sorted(sets, key=lambda key: (not sets[key][0].games, -len(key), -len(sets[key]), key))
    ]


def _places(results: list[Results], measure: Measure, seed: int) -> _Places:
    """By the SQL that gives `agent_scores.is_leader`. These sides may be of several builds."""
    rows = [
        (number, row["game_id"], row["baseline_hash"], row["pass"], *bounds_of(row, measure))
        for number, each in enumerate(results)
        for row in each.passes
    ]
    given = {"side_passes": pl.DataFrame(rows, _PASSES, orient="row")}
    with (
        tempfile.TemporaryDirectory(prefix="arcledger-") as folder,
        Workbench(given, Score(), Path(folder), seed) as bench,
    ):
        return {results[number]: is_leader for number, is_leader in bench.frame("leaders").iter_rows()}


def _who_leads(sets: list[list[Results]], places: _Places, measure: Measure) -> str:
    if len(sets) == 1 == len(sets[0]):
        remedy = how_to_set("agent", "'{folder}'")
        return f"There is one agent, and nobody to rank it with. If each folder is one, {remedy}."
    if not (rivals := next(filter(None, ([each for each in own if each in places] for own in sets)), None)):
        return "No two agents have a score on the same games, so none is ranked."
    leaders, unplaced = ([each for each in rivals if places[each] is place] for place in (True, None))
    behind = len(rivals) - len(leaders) - len(unplaced)
    if len(leaders) > 1:
        top = f"{len(leaders):,} of {len(rivals):,} cannot be told apart at the top"
    else:
        top = (
            f"{leaders[0].name} leads"
            + ("" if unplaced else " alone")
            + f", ahead of {count_of(behind, 'other agent')}" * bool(behind)
        )
    others = sum(map(len, sets)) - len(next(own for own in sets if rivals[0] in own))
    return (
        f"{top}, by {MEASURE_NAMES[measure]} on {count_of(len(rivals[0].with_baseline), 'game')}."
        + f" {count_of(len(unplaced), 'agent')} cannot be placed yet." * bool(unplaced)
        + f" {count_of(others, 'agent')} played other games." * bool(others)
    )


def _row(side: Results, game_set: int | None, places: _Places) -> Row:
    total, notes = side.figures, side.notes
    if side in places and places[side] is None:
        remedy = "resumed" if total["interrupted_plays"] else "repaired or played again"
        notes.append(f"not placed until those plays are {remedy}")
    return {
        "agent": side.name,
        "passes": total.get("passes", 0),
        "games": total.get("games", 0),
        "mean_score": total.get("score"),
        "mean_levels": total.get("mean_levels"),
        "is_leader": places.get(side),
        "set": game_set,
        "score_ceiling": total.get("score_ceiling"),
        "score_low": total.get("low"),
        "score_high": total.get("high"),
        "stddev_score": _spread(side, "score"),
        "is_finished": total["is_finished"],
        "notes": notes,
    }


def _spread(side: Results, measure: Measure) -> float | None:
    """The standard deviation of its whole passes."""
    games = list(side.with_baseline)
    if not side.games or (count := side.pass_count(games)) < 2:
        return None
    return float(side.matrix(games, measure)[:count].mean(axis=1).std(ddof=1))


def _best_of(members: list[Results], places: _Places) -> list[Results]:
    return [each for each in members if each.games and places.get(each, True)]


def _describe_spread(members: list[Results], places: _Places, measure: Measure) -> str:
    spreads = {each: spread for each in _best_of(members, places) if (spread := _spread(each, measure)) is not None}
    if not spreads:
        return "No leader repeated all of its games, so nothing shows directly how far two passes differ."
    freedom = [each.pass_count(list(each.with_baseline)) - 1 for each in spreads]
    pooled = fmean([spread**2 for spread in spreads.values()], freedom) ** 0.5
    whose = next(iter(spreads)).name if len(spreads) == 1 else f"the {len(spreads):,} leaders that have several"
    return f"The passes of {whose} have a standard deviation of {pooled:.2f} {UNITS[measure]}."


def _noise(sets: list[list[Results]], places: _Places, reference: Results | None, measure: Measure) -> Noise | None:
    """On the reference's games, or else on the widest set."""
    games = list((reference or sets[0][0]).with_baseline)
    members = next((own for own in sets if list(own[0].with_baseline) == games), [])
    best = _best_of(members, places)
    # A lone leader with one pass shows no noise, so the next best stands beside it.
    return noise_among(reference, best, games, measure) or noise_among(
        None, [e for e in members if e.games][:2], games, measure
    )
