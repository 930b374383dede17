"""Turning a name that the user typed into scorecards."""

from dataclasses import dataclass

from arcledger.runtime.errors import UsageError
from arcledger.tables.database import Connection, Row, fetch

TABLES = ("recordings", "runs", "scorecard_scores")

_OF_SOURCE = """scorecard_id IN (
    SELECT scorecard_id FROM recordings WHERE source = $1 AND copy_of IS NULL
    UNION SELECT scorecard_id FROM runs WHERE source = $1
)"""
_WHOLE_NAMES = ("agent = $1", "scorecard_id = $1", _OF_SOURCE)


@dataclass(frozen=True)
class Side:
    name: str
    scorecards: list[Row]  # Rows of `scorecard_scores`, in the order of their ids.

    @property
    def ids(self) -> list[str]:
        return [card["scorecard_id"] for card in self.scorecards]


def find_side(tables: Connection, name: str) -> Side:
    """`name` is the first that fits of an agent, a scorecard id, a source, and the start of one scorecard's id."""
    if cards := scorecards_named(tables, name):
        return Side(name, cards)
    if len(cards := _scorecards(tables, "starts_with(scorecard_id, $1)", name)) == 1:
        return Side(name, cards)
    agents = [row["agent"] for row in fetch(tables, "SELECT DISTINCT agent FROM scorecard_scores ORDER BY 1")]
    known = f"The agents are: {', '.join(agents)}." if agents else "There are no agents' recordings."
    if len(agents) == 1:
        known += " If each folder below it is an agent, add --agent '{folder}'."
    raise UsageError(f"{name} names no agent, no source and no single scorecard. {known}")


def all_as_side(tables: Connection, name: str) -> Side:
    if not (cards := fetch(tables, "FROM scorecard_scores ORDER BY scorecard_id")):
        raise UsageError(f"{name} holds no agent's recordings.")
    return Side(name, cards)


def scorecards_named(tables: Connection, name: str) -> list[Row]:
    """The scorecards of the agent, scorecard or source that has exactly this name."""
    return next((cards for condition in _WHOLE_NAMES if (cards := _scorecards(tables, condition, name))), [])


def _scorecards(tables: Connection, condition: str, name: str) -> list[Row]:
    return fetch(tables, f"FROM scorecard_scores WHERE {condition} ORDER BY scorecard_id", name)
