"""A side's score against what each of its runs was allowed to spend."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from arcledger.runtime.database import Connection
from arcledger.tables.totals import Sides, fetch_for_sides

TABLES = ("progress", "runs")
MEASURES = {"actions": "actions", "seconds": "seconds", "total_tokens": "tokens", "cost_usd": "dollars"}

_MOST_POINTS = 200
# Each level adds its share of the total. A run whose score is only a floor has no levels, and adds all at its end.
_GAINS = f"""
    WITH gains AS (
        SELECT
            side,
            if($3, passes.game_id, '') AS part,
            weight * (coalesce(progress.score, passes.score) - coalesce(before, 0)) AS gain,
            {", ".join(f"if(level IS NULL, runs.{name}, progress.{name})::DOUBLE AS {name}" for name in MEASURES)}
        FROM side_passes AS passes
        JOIN runs USING (recording_hash, run)
        LEFT JOIN progress USING (recording_hash, run)
        LEFT JOIN (SELECT recording_hash, run, level + 1 AS level, score AS before FROM progress)
            USING (recording_hash, run, level)
        WHERE passes.score > 0
    ),

    summed AS (
        SELECT side, part, measure, spent, sum(gain ORDER BY gain) AS gain
        FROM gains UNPIVOT INCLUDE NULLS (spent FOR measure IN ({", ".join(MEASURES)}))
        GROUP BY ALL
    )

    SELECT side, part, measure, list(spent ORDER BY spent) AS spent, list(gain ORDER BY spent) AS gains,
        any_value(score) AS total
    FROM summed
    JOIN side_totals USING (side)
    GROUP BY side, part, measure
    HAVING count(spent) = count(*)
"""


class Curve(NamedTuple):
    spent: list[float]
    scores: list[float]

    def reaches(self, share: float) -> float:
        """What a run must be allowed to spend for this share of the score."""
        return next(spent for spent, score in zip(*self, strict=True) if score >= share * self.scores[-1] - 1e-9)

    def thinned(self, most: int = _MOST_POINTS) -> "Curve":
        stride = len(self.spent) // most + 1
        return Curve(*([0, *values[::-stride][::-1]] for values in self))


def curves_by_side(tables: Connection, sides: Sides) -> defaultdict[str, dict[str, Curve]]:
    """A measure has a curve only if every run that scored states it, so that each curve ends at the side's score."""
    curves: defaultdict[str, dict[str, Curve]] = defaultdict(dict)
    for row in fetch_for_sides(tables, _GAINS, sides, False):
        # A play of an unknown game lowers the total further than its weight says.
        scale = row["total"] / sum(row["gains"])
        curves[row["side"]][row["measure"]] = Curve(row["spent"], [scale * each for each in accumulate(row["gains"])])
    return curves


def curves_by_game(tables: Connection, sides: Sides) -> defaultdict[tuple[str, str], dict[str, Curve]]:
    """By side and game id. Each rises from 0 to 1, the whole of that game's score."""
    curves: defaultdict[tuple[str, str], dict[str, Curve]] = defaultdict(dict)
    for row in fetch_for_sides(tables, _GAINS, sides, True):
        scores = list(accumulate(row["gains"]))
        curves[row["side"], row["part"]][row["measure"]] = Curve(row["spent"], [each / scores[-1] for each in scores])
    return curves


def curves_of(tables: Connection, scorecard_ids: Sequence[str]) -> dict[str, Curve]:
    return curves_by_side(tables, {"": scorecard_ids})[""]


def units_of(tables: Connection, scorecard_ids: Sequence[str]) -> dict[str, str]:
    """As `MEASURES`, with what these scorecards' tokens really count."""
    query = "FROM runs SEMI JOIN side_passes USING (recording_hash, run) WHERE has_only_output_tokens LIMIT 1"
    return units(has_only_output_tokens=bool(fetch_for_sides(tables, query, {"": scorecard_ids})))


def units(*, has_only_output_tokens: bool) -> dict[str, str]:
    return MEASURES | {"total_tokens": "output tokens"} if has_only_output_tokens else MEASURES
