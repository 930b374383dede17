"""All that comparing and ranking need to know of a side, read once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from arcledger.analysis.notes import texts_on
from arcledger.analysis.sides import Side, firm_settings, listed
from arcledger.runtime.database import Connection, Row
from arcledger.stats.bootstrap import Scores
from arcledger.tables.totals import fetch_for_sides

Measure = Literal["score", "levels"]
UNITS: dict[Measure, str] = {"score": "points", "levels": "levels"}
MEASURE_NAMES: dict[Measure, str] = {"score": "score", "levels": "levels completed"}

type LevelMeans = dict[tuple[str, int], Row]  # By game id and level, the mean `score` and the points `lost`.

# A recording that only lacks a baseline is also `rejected`, but it has runs and nothing is wrong with it.
_REJECTED = """
    SELECT side, source, path, game_id
    FROM (FROM recordings ANTI JOIN runs USING (source, path))
    JOIN sides USING (scorecard_id)
    ANTI JOIN (FROM scorecard_plays WHERE is_replaced) USING (scorecard_id, game_id)
    WHERE status = 'rejected' AND copy_of IS NULL
    ORDER BY source, path
"""
_REPLACED = "SELECT DISTINCT side, play FROM sides JOIN scorecard_plays USING (scorecard_id) WHERE is_replaced"
_LEVEL_MEANS = """
    SELECT side, game_id, level, avg(score ORDER BY score) AS score, avg(points_lost ORDER BY points_lost) AS lost
    FROM level_scores
    JOIN (SELECT DISTINCT side, recording_hash, run FROM side_passes) USING (recording_hash, run)
    WHERE score IS NOT NULL
    GROUP BY side, game_id, level
    ORDER BY ALL
"""


class Basis(NamedTuple):
    """Only scores with the same basis compare."""

    game_id: str
    baseline_hash: str
    rules: str
    budget: float


class Rejected(NamedTuple):
    source: str
    path: str
    game_id: str | None


@dataclass(frozen=True, eq=False)
class Results:
    name: str
    scorecards: list[Row]
    total: Row  # Of `side_totals`.
    passes: list[Row]  # Of `side_passes`.
    rejected: list[Rejected]
    replaced: int  # The plays that count for nothing, since they were played again.

    @cached_property
    def with_baseline(self) -> dict[Basis, list[Row]]:
        """The passes of each game that could have a score."""
        card, games = self.scorecards[0], defaultdict(list)
        for row in (row for row in self.passes if row["baseline_hash"]):
            games[Basis(row["game_id"], row["baseline_hash"], card["rules"], card["budget"] or 0)].append(row)
        return dict(sorted(games.items()))

    @cached_property
    def games(self) -> dict[Basis, list[Row]]:
        """Those that do have one."""
        return {basis: rows for basis, rows in self.with_baseline.items() if any(r["score"] is not None for r in rows)}

    @cached_property
    def runs(self) -> frozenset[tuple[str, int]]:
        """The run that gives each pass its score."""
        return frozenset((row["recording_hash"], row["run"]) for row in self.passes if row["run"])

    @cached_property
    def figures(self) -> Row:
        """Those of `agent_scores` that notes are about."""
        cards, finished = self.scorecards, {card["is_finished"] for card in self.scorecards}
        return self.total | {
            "unscored_recordings": sum(card["unscored_recordings"] or 0 for card in cards),
            "unrecorded_runs": sum(card["unrecorded_runs"] or 0 for card in cards),
            "is_finished": False if False in finished else None if None in finished else True,
            "interrupted_plays": sum(row["is_interrupted"] for row in self.passes),
            "replaced_plays": self.replaced,
            "empty_games": sum(row["is_empty"] for row in self.passes),
            "has_same_games": self.total.get("most_passes") in {None, self.total.get("passes")},
            "budget": cards[0]["budget"],
            "is_dirty": any(card["is_dirty"] for card in cards),
        }

    @cached_property
    def settings(self) -> dict[str, str | None]:
        return dict(firm_settings(self.scorecards))

    @property
    def notes(self) -> list[str]:
        agents = sorted({card["agent"] for card in self.scorecards})
        return [*([f"pools {len(agents):,} agents: {listed(agents)}"] if agents[1:] else []), *texts_on(self.figures)]

    def shared_with(self, other: "Results") -> list[Basis]:
        return [basis for basis in self.games if basis in other.games]

    def values(self, basis: Basis, measure: Measure = "score", *, at_best: bool = False) -> list[float]:
        """Of each pass of a game. What is unknown counts 0, or `at_best` the most that it can."""
        return [bounds_of(row, measure)[at_best] or 0 for row in self.with_baseline[basis]]

    def matrix(self, games: Sequence[Basis], measure: Measure = "score", *, at_best: bool = False) -> Scores:
        """Its mean over games is the total. Levels add up over games, so each is multiplied by their number."""
        cells = np.full((max(len(self.with_baseline[basis]) for basis in games), len(games)), np.nan)
        for column, basis in enumerate(games):
            values = self.values(basis, measure, at_best=at_best)
            cells[: len(values), column] = values
        return np.asarray(cells * (len(games) if measure == "levels" else 1))

    def mean(self, games: Sequence[Basis], measure: Measure = "score", *, at_best: bool = False) -> float:
        means = [fmean(self.values(basis, measure, at_best=at_best)) for basis in games]
        return sum(means) if measure == "levels" else fmean(means)

    def unknown(self, games: Sequence[Basis], measure: Measure = "score") -> float:
        return self.mean(games, measure, at_best=True) - self.mean(games, measure)

    def pass_count(self, games: Sequence[Basis]) -> int:
        """The number that each of these games has."""
        return min((len(self.with_baseline[basis]) for basis in games), default=0)


def bounds_of(row: Row, measure: Measure) -> tuple[float | None, float]:
    """What a row of `side_passes` is sure to have, which is None without a score, and the most that it can."""
    if measure == "score":
        return row["score"], row["score_ceiling"]
    levels = None if row["score"] is None else row["levels"] or 0
    is_open = round(row["score_ceiling"] - (row["score"] or 0), 9) > 0
    return levels, (row["all_levels"] if is_open else levels) or 0


def results_of(sides: Sequence[Side]) -> list[Results]:
    queries = "FROM side_totals", "FROM side_passes ORDER BY pass, game, game_id", _REJECTED, _REPLACED
    return [
        Results(
            side.name, side.scorecards, next(iter(totals), {}), passes, [Rejected(**r) for r in rejected], len(replaced)
        )
        for side, totals, passes, rejected, replaced in zip(sides, *(_rows_of(sides, q) for q in queries), strict=True)
    ]


def level_means_of(sides: Sequence[Side]) -> list[LevelMeans]:
    return [{(row["game_id"], row["level"]): row for row in rows} for rows in _rows_of(sides, _LEVEL_MEANS)]


def _rows_of(sides: Sequence[Side], query: str) -> Iterator[list[Row]]:
    """One query answers for all the sides that are in the same tables."""
    asked: dict[Connection, dict[str, list[str]]] = defaultdict(dict)
    for number, side in enumerate(sides):
        asked[side.tables][str(number)] = side.ids
    found = defaultdict(list)
    for row in (row for tables, own in asked.items() for row in fetch_for_sides(tables, query, own)):
        found[row.pop("side")].append(row)
    return (found[str(number)] for number in range(len(sides)))
