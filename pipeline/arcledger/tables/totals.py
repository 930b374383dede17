"""The totals of any set of scorecards, by the same SQL that gives each agent's.

A side is a named set of scorecards. One query answers for all sides, since a report has a side for each agent.
"""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from arcledger.tables.database import Connection, Row, fetch
from arcledger.tables.graph import query_of

TABLES = ("games", "scorecard_plays", "scorecard_scores")

type Sides = Mapping[str, Sequence[str]]

_SIDES = "SELECT DISTINCT unnest($1::TEXT[]) AS side, unnest($2::TEXT[]) AS scorecard_id"
_PASSES = query_of("side_passes")


class _StoredSides(dict[str, Sequence[str]]):
    database: str  # It has their `side_passes`.


@contextmanager
def stored(tables: Connection, sides: Sides) -> Iterator[Sides]:
    """The same sides, with their passes worked out once for all the queries of the block, on any cursor."""
    result = _StoredSides(sides)
    name = result.database = f"sides_{uuid.uuid4().hex}"
    tables.execute(f"ATTACH ':memory:' AS {name} (READ_WRITE)")
    try:
        tables.execute(f"CREATE TABLE {name}.passes AS WITH sides AS ({_SIDES}) FROM ({_PASSES})", _pairs(sides))
        yield result
    finally:
        tables.execute(f"DETACH {name}")


def fetch_for_sides(tables: Connection, query: str, sides: Sides, *parameters: object) -> list[Row]:
    """The query may read `side_passes` and `side_totals`. Its own parameters start at `$3`."""
    passes, pairs = (
        (f"FROM {sides.database}.passes", _pairs({})) if isinstance(sides, _StoredSides) else (_PASSES, _pairs(sides))
    )
    totals = "".join(f", {name} AS ({query_of(name)})" for name in ("side_games", "side_totals"))
    return fetch(
        tables, f"WITH sides AS ({_SIDES}), side_passes AS ({passes}){totals} FROM ({query})", *pairs, *parameters
    )


def _pairs(sides: Sides) -> tuple[list[str], list[str]]:
    return [side for side, ids in sides.items() for _ in ids], [each for ids in sides.values() for each in ids]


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
