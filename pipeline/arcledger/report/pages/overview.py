"""The first page: what is new, whether it helped, and what needs attention."""

from collections.abc import Callable
from typing import NamedTuple

from arcledger.analysis.changes.finding import Changes
from arcledger.analysis.names import short_names
from arcledger.report import figures
from arcledger.report.pages.standings import Standings, Values, best_first
from arcledger.runtime.database import Connection, Row, fetch
from arcledger.tables.totals import SCORED_PLAYS

_TOTALS = f"""
    SELECT
        count(*) AS recordings,
        (SELECT count(DISTINCT (source, path)) FROM findings WHERE severity = 'error') AS rejected,
        (SELECT {SCORED_PLAYS} FROM runs WHERE NOT is_human) AS plays,
        (SELECT count(*) FROM runs WHERE is_recorded AND run = steps_run) AS recorded_runs,
        (SELECT count(*) FROM human_plays) AS human_plays
    FROM recordings
"""


class _Cost(NamedTuple):
    column: str
    title: str
    text: Callable[[float | None], str]


_COSTS = (
    _Cost("cost_usd", "Cost", figures.dollars),
    _Cost("total_tokens", "Tokens", figures.rounded),
    _Cost("seconds", "Time", figures.duration),
)


class Axis(NamedTuple):
    """Of the differences from the control."""

    low: float
    high: float

    def place(self, value: float) -> float:
        """In percent. What lies beyond an end is drawn at that end."""
        return round(100 * (min(max(value, self.low), self.high) - self.low) / (self.high - self.low), 1)


def overview(tables: Connection, standings: Standings, games: list[Row], revised: Changes | None) -> Values:
    agents, ranking = standings.newest_first, standings.ranking
    scored = [agent for agent in standings.agents if agent["mean_score"] is not None]
    roles = {
        "the newest": next((agent["agent"] for agent in agents if agent in scored), None),
        "the control": standings.control if standings.control in standings.colours else None,
        "the best": scored[0]["agent"] if scored else None,
    }
    stated = {cost: sum(agent[cost.column] is not None for agent in agents) for cost in _COSTS}
    mapped = dict.fromkeys(filter(None, roles.values()))
    return {
        "agents": agents,
        "names": short_names([agent["agent"] for agent in agents]),
        "answer": ranking.notes[:-1] if ranking else [],
        "unplaced": ranking.unplaced if ranking else [],
        "axis": _axis(standings),
        "cost": max(filter(stated.get, _COSTS), key=stated.__getitem__, default=None),
        "interrupted": [agent for agent in agents if agent["interrupted_plays"]],
        "outdated": sorted({row["current_id"] for row in revised.outdated}) if revised else [],
        "totals": fetch(tables, _TOTALS)[0],
        "split_scores": fetch(tables, "FROM split_scores ORDER BY split, mean_score DESC NULLS LAST, agent"),
        "games": [game for game in games if game["runs"] is not None],
        "maps": [
            (name, [role for role in roles if roles[role] == name], best_first(standings.results_of_agent[name]))
            for name in mapped
        ],
        "unmapped": len(scored) - len(mapped),
    }


def _axis(standings: Standings) -> Axis | None:
    """An interval that unknown plays or other games have stretched would flatten all the rest."""
    if not standings.verdicts:
        return None
    rows = [row for row in standings.verdicts.values() if row["difference"] is not None]
    own = standings.verdicts.get(standings.control or "", {}).get("set")
    plain = [row for row in rows if row["mean_score"] == row["score_ceiling"] and row["set"] == own] or rows
    ends = [0, *(row[end] or 0 for row in plain for end in ("low", "difference", "high"))]
    margin = max(0.04 * (max(ends) - min(ends)), 0.01)
    return Axis(min(ends) - margin, max(ends) + margin)
