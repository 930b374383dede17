"""The totals of any set of scorecards, by the same SQL that gives each agent's.

A side is a named set of scorecards. One query answers for all sides, since a report has a side for each agent.
"""

from collections.abc import Mapping, Sequence

from arcledger.runtime.database import Connection, Row, fetch
from arcledger.tables.graph import query_of

TABLES = ("games", "runs", "scorecard_plays", "scorecard_scores")

type Sides = Mapping[str, Sequence[str]]

# Of the rows of `runs`. A play that was started again has several.
SCORED_PLAYS = """count(DISTINCT (game_id, coalesce(guid, concat(source, '/', path, if(is_recorded, NULL, run)))))
    FILTER (score IS NOT NULL)"""
_SIDES = "SELECT DISTINCT unnest($1::TEXT[]) AS side, unnest($2::TEXT[]) AS scorecard_id"
_TOTALS = ", ".join(f"{name} AS ({query_of(name)})" for name in ("side_passes", "side_games", "side_totals"))


def fetch_for_sides(tables: Connection, query: str, sides: Sides, *parameters: object) -> list[Row]:
    """The query may read `side_passes` and `side_totals`. Its own parameters start at `$3`."""
    pairs = [side for side, ids in sides.items() for _ in ids], [each for ids in sides.values() for each in ids]
    # A query around it would be free to drop its ORDER BY, so its own WITH joins this one.
    rest = f", {query.strip().removeprefix('WITH')}" if query.strip().startswith("WITH") else query
    return fetch(tables, f"WITH sides AS ({_SIDES}), {_TOTALS} {rest}", *pairs, *parameters)


def total_of(tables: Connection, scorecard_ids: Sequence[str]) -> Row:
    return fetch_for_sides(tables, "FROM side_totals", {"": scorecard_ids})[0]


def passes_of(tables: Connection, scorecard_ids: Sequence[str]) -> list[Row]:
    return fetch_for_sides(tables, "FROM side_passes ORDER BY scorecard_id, game", {"": scorecard_ids})


def as_range(score: float | None, ceiling: float | None, decimals: int = 2) -> str:
    """A total as it is shown everywhere: one figure where nothing is unknown, and otherwise its two ends."""
    if score is None:
        return "no score"
    low, high = f"{score:.{decimals}f}", f"{ceiling or score:.{decimals}f}"
    return low if low == high else f"{low} to {high}"
