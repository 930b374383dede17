"""The tables as they would have been on each play's own day."""

from pathlib import Path

import polars as pl

from arcledger.tables.snapshots import Snapshot, Terms
from arcledger.tables.workbench import Workbench

_PLAYS = """
    SELECT * EXCLUDE (earlier) REPLACE (
        earlier AS score,
        if(score_ceiling = score, earlier, greatest(score_ceiling, earlier)) AS score_ceiling
    )
    FROM (
        SELECT plays.*, if(runs.played_score + plays.played_score IS NULL, plays.score, {}) AS earlier
        FROM todays_scorecard_plays AS plays
        LEFT JOIN runs USING (recording_hash, run)
        LEFT JOIN games ON games.game_id = plays.game_id
    )
"""
_OF_THEIR_DAY = "runs.played_score"
_ON_TODAYS_BASELINES = "run_score(played_rules, games.baseline_actions, level_actions, levels_completed)"

# A game id may have been played against several lists. The one that most runs had stands for them.
_PLAYED_LISTS = """
    SELECT DISTINCT ON (game_id) game_id, played_baseline_hash AS hash, played_baseline_actions AS actions
    FROM runs
    WHERE played_baseline_hash IS DISTINCT FROM baseline_hash AND played_baseline_hash IS NOT NULL AND NOT is_human
    GROUP BY ALL
    ORDER BY game_id, count(*) DESC, hash
"""
_EARLIER = {
    "agent_scores": """
        SELECT agents.* REPLACE (
            totals.score AS mean_score, totals.score_ceiling AS score_ceiling, leaders.is_leader AS is_leader
        )
        FROM todays_agent_scores AS agents
        JOIN side_totals AS totals ON side = agent
        LEFT JOIN leaders USING (agent)
    """,
    "scorecard_scores": "SELECT * REPLACE (played_score AS score) FROM scorecard_scores",
    "game_scores": """
        SELECT scores.* REPLACE (
            scores.played_score AS score,
            coalesce(played_baseline_hash, scores.baseline_hash) AS baseline_hash,
            coalesce(played_rules, scores.rules) AS rules,
            CASE WHEN played_rules IS NULL THEN scores.budget END AS budget
        )
        FROM todays_game_scores AS scores
        LEFT JOIN (
            SELECT DISTINCT ON (plays.scorecard_id, plays.game_id)
                plays.scorecard_id, plays.game_id, played_baseline_hash, played_rules
            FROM scorecard_plays AS plays
            JOIN runs USING (recording_hash, run)
            ORDER BY plays.scorecard_id, plays.game_id, plays.score DESC NULLS LAST, recording_hash, run
        ) USING (scorecard_id, game_id)
    """,
    "games": """
        SELECT games.* REPLACE (
            coalesce(hash, baseline_hash) AS baseline_hash, NULL::TEXT AS pulled_baseline_hash,
            false AS is_superseded
        )
        FROM games
        LEFT JOIN played_lists USING (game_id)
    """,
    "baselines": """
        SELECT game_id, hash AS baseline_hash, generate_subscripts(actions, 1) AS level,
            unnest(actions) AS baseline_actions
        FROM played_lists
    """,
}


def as_played(today: Snapshot, scratch: Path) -> tuple[Snapshot, pl.DataFrame, pl.DataFrame]:
    """The tables of that day, the agents' games in them, and those games with today's baselines in place."""
    with _bench(today, _OF_THEIR_DAY, scratch) as bench:
        bench.build("side_totals")
        bench.build("leaders")
        bench.define("played_lists", _PLAYED_LISTS)
        earlier = {name: pl.DataFrame(bench.connection.sql(query)) for name, query in _EARLIER.items()}
        games = bench.frame("side_games")
    with _bench(today, _ON_TODAYS_BASELINES, scratch) as bench:
        return today | earlier, games, bench.frame("side_games")


def _bench(today: Snapshot, score: str, scratch: Path) -> Workbench:
    given = {name: today[name] for name in ("games", "runs", "scorecard_scores")}
    bench = Workbench(given | {f"todays_{name}": rows for name, rows in today.items()}, Terms.of(today).score, scratch)
    bench.define("scorecard_plays", _PLAYS.format(score))
    return bench
