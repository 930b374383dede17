"""The agents' results as several pages show them. Each is read once, with one query for all agents."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from arcledger.report.palette import AGENT_COLOURS
from arcledger.report.summary import agents_by_game_set
from arcledger.tables.database import Connection, Row, fetch

type Values = dict[str, Any]

_SCORECARDS = """
    WITH played AS (
        SELECT
            scorecard_id,
            list_sort(list(DISTINCT release) FILTER (release IS NOT NULL)) AS releases,
            count(*) FILTER (NOT is_current) AS superseded
        FROM game_scores
        LEFT JOIN games USING (game_id)
        LEFT JOIN (SELECT game_id, release FROM baselines WHERE is_active AND level = 1) USING (game_id)
        GROUP BY scorecard_id
    )
    SELECT
        card.*,
        played.* EXCLUDE (scorecard_id),
        card.unscored_recordings + card.unrecorded_runs = 0 AND card.games = agent_scores.games AS is_whole
    FROM scorecard_scores AS card
    LEFT JOIN played USING (scorecard_id)
    LEFT JOIN agent_scores USING (agent)
    ORDER BY agent, card.started_at DESC NULLS LAST, length(scorecard_id), scorecard_id
"""
# A scorecard counts for the agent that its total does, so that these figures add up to that total.
_GAME_SCORES = """
    SELECT card.agent, game_id, scorecard_id, game.score, game.unrecorded_runs
    FROM game_scores AS game
    JOIN scorecard_scores AS card USING (scorecard_id)
    ORDER BY card.agent, game_id, scorecard_id
"""
_REJECTED = """
    SELECT agent, game_id, count(*) FROM recordings WHERE status = 'rejected' AND copy_of IS NULL GROUP BY ALL
"""
_LEVEL_MEANS = """
    SELECT
        card.agent, game_id, level, avg(levels.score ORDER BY scorecard_id) AS score,
        count(*) AS plays, count(*) FILTER (levels.score > 0) AS completions
    FROM level_scores AS levels
    JOIN scorecard_scores AS card USING (scorecard_id)
    WHERE is_best AND levels.score IS NOT NULL
    GROUP BY card.agent, game_id, level
    ORDER BY card.agent, game_id, level
"""


def grouped(rows: Iterable[Row], name: str) -> defaultdict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[name]].append(row)
    return groups


@dataclass
class Result:
    """An agent on a game id, over its scorecards."""

    agent: str
    game_id: str | None
    passes: list[Row]
    levels: list[tuple[int, float, int, int]]  # The level, its mean score, its plays and those with points.
    rejected: int

    def __post_init__(self) -> None:
        self.scores = [each["score"] for each in self.passes if each["score"] is not None]
        self.mean = sum(self.scores) / len(self.scores) if self.scores else None
        self.unrecorded_runs = sum(each["unrecorded_runs"] for each in self.passes)


def best_first(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=lambda result: (result.mean is None, -(result.mean or 0)))


class Standings:
    def __init__(self, tables: Connection) -> None:
        self.game_sets = agents_by_game_set(tables)
        self.agents = [agent for group in self.game_sets for agent in group]
        self.scorecards = fetch(tables, _SCORECARDS)
        self.scorecards_of = grouped(self.scorecards, "agent")
        self.budget = next((agent["budget"] for agent in self.agents), None)
        # Oldest first, so that a new agent leaves the colours of the others alone.
        by_age = "SELECT agent FROM scorecard_scores GROUP BY agent ORDER BY min(started_at) NULLS LAST, agent"
        self.colours = dict(zip((row["agent"] for row in fetch(tables, by_age)), cycle(AGENT_COLOURS)))

        self.results_of_agent: defaultdict[str, list[Result]] = defaultdict(list)
        self.results_on_game: defaultdict[str | None, list[Result]] = defaultdict(list)
        rejected = {(agent, game_id): count for agent, game_id, count in tables.execute(_REJECTED).fetchall()}
        levels = defaultdict(list)
        for row in tables.execute(_LEVEL_MEANS).fetchall():
            levels[row[:2]].append(row[2:])
        for agent, rows in grouped(fetch(tables, _GAME_SCORES), "agent").items():
            for game_id, passes in grouped(rows, "game_id").items():
                result = Result(agent, game_id, passes, levels[agent, game_id], rejected.get((agent, game_id), 0))
                self.results_of_agent[agent].append(result)
                self.results_on_game[game_id].append(result)
