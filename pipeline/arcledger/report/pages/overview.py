"""The first page."""

from arcledger.report.pages.standings import Standings, Values, best_first
from arcledger.runtime.database import Connection, Row, fetch

_MOST_MAPS = 4
_TOTALS = """
    SELECT
        count(*) AS recordings,
        count(*) FILTER (status = 'rejected') AS rejected,
        (SELECT count(score) FROM runs WHERE NOT is_human) AS runs,
        (SELECT count(*) FROM runs WHERE is_recorded AND run = steps_run) AS recorded_runs,
        (SELECT count(*) FROM human_plays) AS human_plays
    FROM recordings
"""


def overview(tables: Connection, standings: Standings, games: list[Row], splits: Values) -> Values:
    ranking = standings.ranking
    scored = [agent["agent"] for agent in standings.agents if agent["scorecards"]]
    return {
        "verdicts": {row["agent"]: row for row in ranking.rows} if ranking and ranking.verdicts else {},
        "against": ranking.notes[:-1] if ranking else [],
        "totals": fetch(tables, _TOTALS)[0],
        "splits": {agent["agent"]: splits.get(agent["agent"]) for agent in standings.agents},
        "split_scores": fetch(tables, "FROM split_scores ORDER BY split, mean_score DESC NULLS LAST, agent"),
        "games": [game for game in games if game["runs"] is not None],
        "maps": {agent: best_first(standings.results_of_agent[agent]) for agent in scored[:_MOST_MAPS]},
        "unmapped": len(scored[_MOST_MAPS:]),
    }
