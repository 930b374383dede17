"""The figures in `metrics.json`. Each is a column of `dvc exp show`, so there are only those that people compare."""

from collections import defaultdict
from typing import Any

from arcledger.runtime.database import Connection, fetch
from arcledger.tables.graph import query_of
from arcledger.tables.totals import Sides, fetch_for_sides

_AGENTS = """
    SELECT
        agent,
        {
            mean_score: round(mean_score, 6), score_ceiling: round(score_ceiling, 6),
            latest_score: round(latest_score, 6), scorecards: scorecards, passes: passes, budget: budget,
            unscored_recordings: nullif(unscored_recordings, 0), unrecorded_runs: nullif(unrecorded_runs, 0),
            total_tokens: total_tokens, has_only_output_tokens: nullif(has_only_output_tokens, false),
            cost_usd: round(cost_usd, 6), is_finished: nullif(is_finished, true), empty_games: nullif(empty_games, 0),
            interrupted_plays: nullif(interrupted_plays, 0), replaced_plays: nullif(replaced_plays, 0)
        } AS figures
    FROM agent_scores
    ORDER BY agent
"""
_NOT_UNFINISHED = """
    WITH scorecards AS (
        -- The passes of one Duck run began together, and stand or fall together.
        SELECT agent, scorecard_id, bool_and(is_finished) OVER (PARTITION BY agent, started_at) IS NOT FALSE AS counts
        FROM scorecard_scores
        WHERE NOT is_pick
    ),

    -- Such an agent's other scorecards are only shards of a pass.
    with_an_unfinished_game AS (
        SELECT agent
        FROM scorecards
        JOIN (SELECT scorecard_id, game_id FROM scorecard_plays WHERE game_id IS NOT NULL) USING (scorecard_id)
        GROUP BY agent, game_of(game_id)
        HAVING NOT bool_or(counts)
    )

    SELECT agent, list(scorecard_id ORDER BY scorecard_id)
    FROM scorecards
    ANTI JOIN with_an_unfinished_game USING (agent)
    WHERE counts
    GROUP BY agent
"""
# Each commit is another agent, so a family's headline follows its newest. A trial of a few games must not move it.
_HEADLINES = """
    WITH played AS (
        SELECT
            side, count(DISTINCT game) FILTER (score IS NOT NULL AND NOT is_empty) AS covered,
            count_if(is_empty)::INT AS empty_games
        FROM side_passes
        GROUP BY side
    ),

    about AS (
        SELECT
            side, min(family) AS family, max(started_at) AS started_at, bool_or(is_dirty) AS is_dirty,
            CASE WHEN count(DISTINCT commit) = 1 THEN left(min(commit), 7) END AS commit
        FROM sides
        JOIN scorecard_scores USING (scorecard_id)
        GROUP BY side
    )

    SELECT DISTINCT ON (family)
        family,
        side,
        {
            mean_score: round(score, 6), score_ceiling: round(score_ceiling, 6), games: games, passes: passes,
            commit: commit, is_dirty: nullif(is_dirty, false), empty_games: nullif(empty_games, 0)
        } AS figures
    FROM side_totals
    JOIN played USING (side)
    JOIN about USING (side)
    ORDER BY family, covered DESC, started_at DESC NULLS LAST, side DESC
"""


def metrics_of(connection: Connection) -> dict[str, object]:
    agents = fetch(connection, _AGENTS)
    splits = _splits(fetch(connection, "FROM split_scores"))
    by_agent = {row["agent"]: _stated(row["figures"] | {"splits": splits.get(row["agent"])}) for row in agents}
    sides: Sides = dict(connection.execute(_NOT_UNFINISHED).fetchall())
    splits = _splits(fetch_for_sides(connection, f"FROM ({query_of('split_scores')})", sides))
    by_family = {
        row["family"]: _stated(row["figures"] | {"splits": splits.get(row["side"])})
        for row in fetch_for_sides(connection, _HEADLINES, sides)
    }
    query = "SELECT count(*) AS recordings, count_if(status = 'rejected')::INT AS rejected FROM recordings"
    # Nested, because DVC fails on a metric that has the name of a stage's dependency, such as `recordings`.
    return {"files": _stated(fetch(connection, query)[0]), "by_agent": by_agent, "by_family": by_family}


def _splits(rows: list[dict[str, Any]]) -> dict[str, dict[str, float | None]]:
    splits: dict[str, dict[str, float | None]] = defaultdict(dict)
    for row in rows:
        splits[row["agent"]][row["split"]] = row["mean_score"] and round(row["mean_score"], 6)
    return splits


def _stated(figures: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in figures.items() if value is not None}
