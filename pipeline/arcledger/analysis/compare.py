"""Comparing two agents or scorecards."""

from dataclasses import dataclass

import numpy as np

from arcledger.analysis.bootstrap import Scores
from arcledger.analysis.estimates import Basis, Estimate, Over, SideScores, estimate, passes_in, scores_by_side
from arcledger.analysis.missing import Missing, describe_missing, missing_games
from arcledger.analysis.permutation import POWER, passes_needed
from arcledger.analysis.sides import Side, firm_settings
from arcledger.runtime.database import Connection, Row
from arcledger.runtime.terminal import count_of
from arcledger.tables.totals import fetch_for_sides

TABLES = ("recordings", "runs", "level_scores", "game_scores")
COLUMNS = ("scope", "game_id", "level", "a", "b", "difference", "low", "high")

_MOST_SETTINGS = 8
_LONGEST_SETTING = 40
_UNRECORDED = """
    FROM runs
    SEMI JOIN (FROM scorecard_plays SEMI JOIN side_passes USING (scorecard_id, game_id)) USING (recording_hash, run)
    WHERE list_contains($3, game_id) AND NOT is_recorded
"""
_EXPLAINED_SHARE = 0.8
_MOST_LEVELS = 10


@dataclass
class Comparison:
    """Every difference is B minus A. There are no rows if the sides share no scored game."""

    rows: list[Row]
    notes: list[str]
    missing: list[Missing]
    difference: float | None = None
    is_regression: bool = False
    is_decidable: bool = False
    is_noise_known: bool = False
    unknown_of_a: float = 0  # How far A's ceiling lies above its score.


def compare(
    tables: Connection, reference: Side, candidate: Side, seed: int = 0, over: Over | None = None
) -> Comparison:
    sides = scores_by_side(tables, {"a": reference.ids, "b": candidate.ids})
    a, b, missing = sides["a"], sides["b"], missing_games(tables, reference, candidate)
    shared = sorted(a.scores.keys() & b.scores.keys())
    if not shared:
        nothing = (
            f"{reference.name} and {candidate.name} share no scored game id, baseline and rules, so nothing compares."
        )
        return Comparison([], [nothing, *describe_missing(missing)], missing)
    a_scores, b_scores = a.matrix(shared), b.matrix(shared)
    a_means, b_means = np.nanmean(a_scores, axis=0), np.nanmean(b_scores, axis=0)
    found = estimate(a_scores, b_scores, seed, over)
    overall = _row("overall", None, None, float(a_means.mean()), float(b_means.mean()))
    overall["low"], overall["high"] = found.interval or (None, None)
    games = [
        _row("game", basis[0], None, float(x), float(y)) for basis, x, y in zip(shared, a_means, b_means, strict=True)
    ]

    a_passes, b_passes = passes_in(a_scores), passes_in(b_scores)
    notes = [
        f"A is {reference.name} ({_passes(a_passes)}) and B is {candidate.name} ({_passes(b_passes)}). "
        f"B − A is {found.difference + 0:+.2f} over {count_of(len(shared), 'game')}.",
        *found.sentences,
        *_reach(found, a_scores, b_scores),
        *_differences(reference, candidate),
    ]
    if lone := [side.name for side, passes in ((reference, a_passes), (candidate, b_passes)) if passes == 1]:
        notes.append(f"With one pass for {' and for '.join(lone)}, run-to-run noise is unknown.")
    if budget := reference.scorecards[0]["budget"]:
        notes.append(f"The scores are under a budget of {budget:g} times the baseline, so they are not official ones.")
    notes += describe_missing(missing)
    notes += [*_limits(tables, reference.name, a, shared), *_limits(tables, candidate.name, b, shared)]
    if levels := _main_levels(a, b, shared):
        notes.append("In a level's row, the difference is its effect on the overall one.")
    rows = [overall, *sorted(games, key=lambda row: row["difference"]), *levels]
    verdict = found.difference, found.is_regression, found.is_decidable
    return Comparison(rows, notes, missing, *verdict, not lone, a.unknown(shared))


def points(amount: float) -> str:
    """With two decimals, unless those would show it as nothing."""
    return f"{amount:.2f}" if amount >= 0.005 else f"{amount:.1g}"


def _row(scope: str, game_id: str | None, level: int | None, a: float, b: float) -> Row:
    return dict(zip(COLUMNS, (scope, game_id, level, a, b, b - a, None, None), strict=True))


def _reach(found: Estimate, a: Scores, b: Scores) -> list[str]:
    """How much the passes could have shown, where they showed nothing."""
    difference, is_decidable, notes = found.difference, found.is_decidable, list[str]()
    low, high = found.interval or (0, None)
    if high is not None and (high < 0 or low > 0):
        return notes
    if not is_decidable:
        notes.append("These passes could not have shown a loss" + (" of this kind." if high is not None else "."))
    elif high is not None and round(high - difference, 2) > 0:
        notes.append(f"The smallest loss that these passes could have shown is about {high - difference:.2f} points.")
    else:
        notes.append("The scores show no noise, so even a very small loss over all the games would have been shown.")
    if needed := passes_needed(a, b):
        notes.append(
            f"To show a difference of {points(abs(difference))} on these games {POWER:.0%} of the time "
            f"takes about {_passes(needed)} a side."
        )
    return notes


def _differences(a: Side, b: Side) -> list[str]:
    def brief(text: str) -> str:
        return text if len(text) <= _LONGEST_SETTING else f"{text[:_LONGEST_SETTING]}…"

    ours, theirs = firm_settings(a.scorecards), firm_settings(b.scorecards)
    pairs = {key: (ours.get(key, "unset"), theirs.get(key, "unset")) for key in sorted(ours | theirs)}
    listed = [
        f"{key} {brief(x)} → {brief(y)}" for key, (x, y) in pairs.items() if x is not None and y is not None and x != y
    ]
    rest = f", and {len(listed) - _MOST_SETTINGS} more" if len(listed) > _MOST_SETTINGS else ""
    return [f"From A to B: {', '.join(listed[:_MOST_SETTINGS])}{rest}."] if listed else []


def _passes(count: int) -> str:
    return f"{count:,} pass{'es' if count != 1 else ''}"


def _limits(tables: Connection, name: str, side: SideScores, shared: list[Basis]) -> list[str]:
    """What the side's figures leave out, or take on trust."""
    notes = []
    if own := sorted(basis[0] for basis in side.scores.keys() - set(shared)):
        notes.append(f"Left out, as only {name} has a score for them: {', '.join(own)}.")
    if (unknown := side.unknown(shared)) > 1e-9:
        notes.append(f"What is unknown counts 0, so {name} may have scored up to {points(unknown)} more.")
    if unrecorded := fetch_for_sides(tables, _UNRECORDED, {"": side.ids(shared)}, [basis[0] for basis in shared]):
        notes.append(f"Taken from a card alone, with no recording: {count_of(len(unrecorded), 'run')} of {name}.")
    return notes


def _main_levels(a: SideScores, b: SideScores, shared: list[Basis]) -> list[Row]:
    """The levels that moved the total most. Their `difference` is in points of the total."""
    game_ids = {basis[0] for basis in shared}
    levels = [
        _row("level", x["game_id"], x["level"], x["score"], y["score"])
        | {"difference": (x["lost"] - y["lost"]) / len(shared)}
        for x, y in (
            (a.levels[key], b.levels[key]) for key in sorted(a.levels.keys() & b.levels.keys()) if key[0] in game_ids
        )
    ]
    levels.sort(key=lambda row: -round(abs(row["difference"]), 6))
    unexplained = _EXPLAINED_SHARE * sum(abs(row["difference"]) for row in levels)
    main: list[Row] = []
    while unexplained > 1e-9 and len(main) < _MOST_LEVELS:
        main.append(levels[len(main)])
        unexplained -= abs(main[-1]["difference"])
    return main
