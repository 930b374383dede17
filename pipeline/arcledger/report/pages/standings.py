"""The agents' results as several pages show them. Each is read once, with one query for all agents."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from arcledger.analysis.ranking import Ranking
from arcledger.report.palette import agent_colours
from arcledger.runtime.database import Connection, Row, fetch
from arcledger.tables.graph import query_of
from arcledger.tables.totals import Sides, fetch_for_sides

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
        card.score = card.score_ceiling AND card.unrecorded_runs = 0 AND card.games = agent_scores.games
            AND card.is_finished IS NOT FALSE AS is_whole
    FROM scorecard_scores AS card
    LEFT JOIN played USING (scorecard_id)
    LEFT JOIN agent_scores USING (agent)
    ORDER BY agent, card.started_at DESC NULLS LAST, length(scorecard_id), scorecard_id
"""
_PASSES = """
    SELECT
        side AS agent, game_id, coalesce(sum(game_scores.unrecorded_runs), 0)::INT AS unrecorded_runs,
        list(scorecard_id ORDER BY scorecard_id) AS scorecard_ids, list(passes.score ORDER BY scorecard_id) AS scores
    FROM side_passes AS passes
    LEFT JOIN game_scores USING (scorecard_id, game_id)
    GROUP BY side, game_id
"""
_REJECTED = """
    SELECT agent, game_id, count(*) FROM recordings WHERE status = 'rejected' AND copy_of IS NULL GROUP BY ALL
"""
_LEVEL_MEANS = """
    SELECT
        side AS agent, game_id, level, sum(score ORDER BY score) / any_value(passes) AS score,
        any_value(passes) AS plays, count(*) FILTER (score > 0) AS completions
    FROM (SELECT side, recording_hash, run, count(*) OVER (PARTITION BY side, game_id) AS passes FROM side_passes)
    JOIN level_scores USING (recording_hash, run)
    WHERE score IS NOT NULL
    GROUP BY side, game_id, level
"""


def grouped(rows: Iterable[Row], name: str) -> defaultdict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[name]].append(row)
    return groups


@dataclass
class GameResult:
    """An agent on a game id, over its scorecards."""

    agent: str
    game_id: str | None
    passes: list[Row]  # Those that have a score.
    scores: list[float | None]  # Of every pass.
    unrecorded_runs: int
    levels: list[tuple[int, float, int, int]]  # The level, its mean score, its plays and those with points.
    rejected: int
    mean: float | None
    ceiling: float

    @property
    def highest(self) -> float:
        return max([self.ceiling, *(each["score"] for each in self.passes)])


def best_first(results: Iterable[GameResult]) -> list[GameResult]:
    return sorted(results, key=lambda result: (result.mean is None, -(result.mean or 0)))


def _scored_passes(row: Row) -> list[Row]:
    pairs = zip(row["scorecard_ids"], row["scores"], strict=True)
    return [{"game_id": row["game_id"], "scorecard_id": id_, "score": s} for id_, s in pairs if s is not None]


def _oldest_first(agent: Row) -> tuple[datetime, str]:
    return agent["started_at"] or datetime.min, agent["agent"]


def _sides_of_agents(tables: Connection) -> Sides:
    query = (
        f"SELECT side, list(scorecard_id ORDER BY scorecard_id) FROM ({query_of('sides')}) GROUP BY side ORDER BY side"
    )
    return dict(tables.execute(query).fetchall())


class Standings:
    def __init__(self, tables: Connection, ranking: Ranking | None) -> None:
        self.ranking = ranking
        self.control = ranking.verdicts.reference.name if ranking and ranking.verdicts else None
        order = "max(games) OVER (PARTITION BY game_set) DESC, game_set, mean_score DESC NULLS LAST, agent"
        self.game_sets = list(grouped(fetch(tables, f"FROM agent_scores ORDER BY {order}"), "game_set").values())
        self.agents = [agent for group in self.game_sets for agent in group]
        self.by_name = {agent["agent"]: agent for agent in self.agents}
        self.newest_first = sorted(self.agents, key=_oldest_first, reverse=True)
        self.verdicts = {row["agent"]: row for row in ranking.rows} if ranking and ranking.verdicts else {}
        self.families = grouped(sorted(self.agents, key=_oldest_first), "family")
        self.scorecards = fetch(tables, _SCORECARDS)
        self.scorecards_of = grouped(self.scorecards, "agent")
        self.sides = _sides_of_agents(tables)
        counting = fetch_for_sides(tables, "SELECT DISTINCT scorecard_id FROM side_passes", self.sides)
        counted = {row["scorecard_id"] for row in counting}
        for card in self.scorecards:
            card["counts"] = card["scorecard_id"] in counted
        self.budget = next((agent["budget"] for agent in self.agents), None)
        # Oldest first, so that a new agent leaves the colours of the others alone.
        by_age = "SELECT agent FROM scorecard_scores GROUP BY agent ORDER BY min(started_at) NULLS LAST, agent"
        self.colours = dict(zip((row["agent"] for row in fetch(tables, by_age)), agent_colours(), strict=False))

        self.results_of_agent: defaultdict[str, list[GameResult]] = defaultdict(list)
        self.results_on_game: defaultdict[str | None, list[GameResult]] = defaultdict(list)
        rejected = {(agent, game_id): count for agent, game_id, count in tables.execute(_REJECTED).fetchall()}
        levels = defaultdict(list)
        for agent, game_id, *level in (row.values() for row in fetch_for_sides(tables, _LEVEL_MEANS, self.sides)):
            levels[agent, game_id].append(tuple(level))
        passes = {(row["agent"], row["game_id"]): row for row in fetch_for_sides(tables, _PASSES, self.sides)}
        for row in fetch(tables, "FROM agent_game_scores ORDER BY agent, game_id"):
            key = agent, game_id = row["agent"], row["game_id"]
            own, unrecorded = _scored_passes(passes[key]), passes[key]["unrecorded_runs"]
            result = GameResult(
                *key,
                own,
                passes[key]["scores"],
                unrecorded,
                sorted(levels[key]),
                rejected.get(key, 0),
                row["score"],
                row["score_ceiling"],
            )
            self.results_of_agent[agent].append(result)
            self.results_on_game[game_id].append(result)
        old = {game_id for (game_id,) in tables.execute("SELECT game_id FROM games WHERE NOT is_current").fetchall()}
        for agent in self.agents:
            agent["superseded"] = sum(result.game_id in old for result in self.results_of_agent[agent["agent"]])

    def reference_for(self, agent: Row) -> str | None:
        """What its Compare link sets it against: the control, or else the best other agent on its games."""
        if agent["mean_score"] is None:
            return None
        if self.control in self.by_name and self.control != agent["agent"]:
            return self.control
        others = (each for each in self.agents if each is not agent and each["game_set"] == agent["game_set"])
        return next((each["agent"] for each in others if each["mean_score"] is not None), None)
