"""Comparing two agents or scorecards."""

from collections.abc import Sequence
from dataclasses import dataclass

from arcledger.analysis.answers import Answer
from arcledger.analysis.doubts import doubts_about, passes, points
from arcledger.analysis.estimates import Estimate, Over, estimate
from arcledger.analysis.missing import Missing, describe_missing, missing_games
from arcledger.analysis.results import UNITS, Basis, Measure, Results, level_means_of, results_of
from arcledger.analysis.sides import VARYING, Side, firm_settings, has_settings, unfinished_among
from arcledger.runtime.database import Row
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import count_of
from arcledger.stats.bootstrap import Scores
from arcledger.stats.power import POWER, fewest_passes, games_that_differ, has_repeats, passes_needed, passes_to_detect

TABLES = ("level_scores",)

_COLUMNS = ("scope", "game_id", "level", "a", "b", "difference", "low", "high")
_MOST_SETTINGS = 8
_LONGEST_SETTING = 40
_EXPLAINED_SHARE = 0.8
_MOST_LEVELS = 10


@dataclass
class Comparison(Answer):
    """Every difference is B minus A. There are no rows if the sides share no scored game."""

    missing: list[Missing]
    measure: Measure = "score"
    difference: float | None = None
    is_regression: bool = False
    is_decidable: bool = False
    is_noise_known: bool = False
    cut_short: str = ""  # The letter of each side that did not finish, or has empty plays.
    unknown_of_a: float = 0  # How far A's ceiling lies above its score.
    passes_to_decide: int = 0
    doubts: Sequence[str] = ()  # Those of the notes that warn.

    @property
    def columns(self) -> tuple[str, ...]:
        return (*_COLUMNS, "a_score", "b_score") if self.measure == "levels" else _COLUMNS

    @property
    def moved(self) -> list[Row]:
        """The total, and the rows in which the sides differ."""
        return [row for row in self.rows if row["scope"] == "overall" or round(row["difference"], 9)]


def compare(
    reference: Side,
    candidate: Side,
    seed: int = 0,
    over: Over | None = None,
    measure: Measure = "score",
    detect: float | None = None,
) -> Comparison:
    a, b = results_of([reference, candidate])
    shared, missing = a.shared_with(b), missing_games(a, b)
    if not shared:
        nothing = f"{a.name} and {b.name} share no scored game id, baseline and rules, so nothing compares."
        if len(terms := dict.fromkeys(side.terms for side in (a, b))) > 1:
            nothing += f" They are scored under {' and under '.join(terms)}."
        return Comparison([], [nothing, *describe_missing(missing)], missing, measure)
    a_scores, b_scores = a.matrix(shared, measure), b.matrix(shared, measure)
    found, counts = estimate(a_scores, b_scores, seed, over), (a.pass_count(shared), b.pass_count(shared))

    def row(scope: str, game_id: str | None, games: list[Basis]) -> Row:
        beside = {"a_score": a.mean(games), "b_score": b.mean(games)} if measure == "levels" else {}
        return _row(scope, game_id, None, a.mean(games, measure), b.mean(games, measure)) | beside

    overall = row("overall", None, shared)
    overall["low"], overall["high"] = found.interval or (None, None)
    games = sorted((row("game", basis.game_id, [basis]) for basis in shared), key=lambda game: game["difference"])
    levels = _main_levels(reference, candidate, shared) if measure == "score" else []
    amount = f"{found.difference + 0:+.2f}"
    if measure == "levels":
        amount += f" levels, and {b.mean(shared) - a.mean(shared):+.2f} points of the score,"
    notes = [
        f"A is {a.name} ({passes(counts[0])}) and B is {b.name} ({passes(counts[1])}). "
        f"B − A is {amount} over {count_of(len(shared), 'game')}.",
        *found.sentences,
        *reach_of(found, a_scores, b_scores, measure),
        *([describe_detection(detect, [a_scores, b_scores], measure)] if detect is not None else []),
        *_differences(a, b),
        *(doubts := doubts_about(a, b)),
        *(["In a level's row, the difference is its effect on the overall one."] if levels else []),
    ]
    needed = passes_needed(a_scores, b_scores) or fewest_passes(games_that_differ(a_scores, b_scores))
    return Comparison(
        [overall, *games, *levels],
        notes,
        missing,
        measure,
        found.difference,
        found.is_regression,
        found.is_decidable,
        is_noise_known=min(counts) > 1,
        cut_short="".join(letter for letter, side in zip("AB", (a, b), strict=True) if _is_cut_short(side)),
        unknown_of_a=a.unknown(shared, measure),
        passes_to_decide=max(needed, min(counts) + 1),
        doubts=doubts,
    )


def _is_cut_short(side: Results) -> bool:
    return unfinished_among(side.scorecards) > 0 or any(r["is_empty"] for r in side.passes)


def _row(scope: str, game_id: str | None, level: int | None, a: float, b: float) -> Row:
    return dict(zip(_COLUMNS, (scope, game_id, level, a, b, b - a, None, None), strict=True))


def reach_of(found: Estimate, a: Scores, b: Scores, measure: Measure = "score") -> list[str]:
    """How much the passes could have shown, where they showed nothing."""
    difference, is_decidable, notes = found.difference, found.is_decidable, list[str]()
    low, high = found.interval or (0, None)
    if high is not None and (high < 0 or low > 0):
        return notes
    if not is_decidable:
        notes.append("These passes could not have shown a loss" + (" of this kind." if high is not None else "."))
    elif high is not None and round(high - difference, 2) > 0:
        smallest = f"{high - difference:.2f} {UNITS[measure]}"
        notes.append(f"The smallest loss that these passes could have shown is about {smallest}.")
    elif has_repeats([a]) and has_repeats([b]):
        notes.append("The scores show no noise, so even a very small loss over all the games would have been shown.")
    if needed := passes_needed(a, b):
        notes.append(
            f"To show a difference of {points(abs(difference))} on these games {POWER:.0%} of the time "
            f"takes about {passes(needed)} a side."
        )
    return notes


def describe_detection(difference: float, sides: Sequence[Scores], measure: Measure, comparisons: int = 1) -> str:
    if not 1e-6 <= difference < float("inf"):
        raise UsageError("--detect is a difference above 0, such as 0.3.")
    needed = passes(passes_to_detect(difference, sides, comparisons))
    among = f", as one of {comparisons:,} comparisons," if comparisons > 1 else ""
    guess = (
        "" if has_repeats(sides) else " Nothing was repeated, so that takes all that the agents differ by for noise."
    )
    return (
        f"To detect {difference:g} {UNITS[measure]} {POWER:.0%} of the time{among} takes about {needed} a side.{guess}"
    )


def _differences(a: Results, b: Results) -> list[str]:
    def brief(text: str) -> str:
        return text if len(text) <= _LONGEST_SETTING else f"{text[:_LONGEST_SETTING]}…"

    ours, theirs = firm_settings(a.scorecards), firm_settings(b.scorecards)
    unset = "unset" if has_settings(a.scorecards) and has_settings(b.scorecards) else None
    pairs = {key: (ours.get(key, unset), theirs.get(key, unset)) for key in sorted(ours | theirs)}
    listed = [
        f"{key} {brief(x)} → {brief(y)}"
        for key, (x, y) in pairs.items()
        if x is not None and y is not None and (x != y or x == VARYING)
    ]
    rest = f", and {len(listed) - _MOST_SETTINGS} more" if len(listed) > _MOST_SETTINGS else ""
    return [f"From A to B: {', '.join(listed[:_MOST_SETTINGS])}{rest}."] if listed else []


def _main_levels(reference: Side, candidate: Side, shared: list[Basis]) -> list[Row]:
    """The levels that moved the total most. Their `difference` is in points of the total."""
    (a, b), game_ids = level_means_of([reference, candidate]), {basis.game_id for basis in shared}
    levels = [
        _row("level", x["game_id"], x["level"], x["score"], y["score"])
        | {"difference": (x["lost"] - y["lost"]) / len(shared)}
        for x, y in ((a[key], b[key]) for key in sorted(a.keys() & b.keys()) if key[0] in game_ids)
    ]
    levels.sort(key=lambda row: -round(abs(row["difference"]), 6))
    unexplained = _EXPLAINED_SHARE * sum(abs(row["difference"]) for row in levels)
    main: list[Row] = []
    while unexplained > 1e-9 and len(main) < _MOST_LEVELS:
        main.append(levels[len(main)])
        unexplained -= abs(main[-1]["difference"])
    return main
