"""The page that tells a reader how a score is made. Its examples are worked out by the formula that the tables use."""

from arcledger.report.pages.standings import Standings, Values
from arcledger.runtime.database import Connection, fetch

_LEVELS = """
    SELECT level, 20 AS baseline, actions, level <= 3 AS is_completed, level_weight($1, level) AS weight,
        level_score($1, 20, actions, level <= 3) AS score, run_score($1, [20, 20, 20, 20], [15, 20, 40, 9], 3) AS total
    FROM (SELECT unnest([1, 2, 3, 4]) AS level, unnest([15, 20, 40, 9]) AS actions)
"""


def guide(tables: Connection, standings: Standings) -> Values:
    rules = next((agent["rules"] for agent in standings.agents), "2026-04")
    return {"rules": rules, "levels": fetch(tables, _LEVELS, rules)}
