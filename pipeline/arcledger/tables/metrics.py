"""The figures in `metrics.json`. Each is a column of `dvc exp show`, so there are only those that people compare."""

from collections import defaultdict
from typing import Any

from arcledger.runtime.database import Connection, fetch

_AGENTS = """
    SELECT
        agent, family, left(commit, 7) AS commit,
        {
            mean_score: round(mean_score, 6), score_ceiling: round(score_ceiling, 6),
            latest_score: round(latest_score, 6), scorecards: scorecards, budget: budget,
            unscored_recordings: nullif(unscored_recordings, 0), unrecorded_runs: nullif(unrecorded_runs, 0),
            total_tokens: total_tokens, has_only_output_tokens: nullif(has_only_output_tokens, false),
            cost_usd: round(cost_usd, 6)
        } AS figures
    FROM agent_scores
    ORDER BY started_at NULLS FIRST, agent
"""


def metrics_of(connection: Connection) -> dict[str, object]:
    splits: dict[str, dict[str, float]] = defaultdict(dict)
    for agent, split, score in connection.execute(
        "SELECT agent, split, round(mean_score, 6) FROM split_scores"
    ).fetchall():
        splits[agent][split] = score
    by_agent, by_family = {}, {}
    for row in fetch(connection, _AGENTS):
        figures = by_agent[row["agent"]] = _stated(row["figures"] | {"splits": splits.get(row["agent"])})
        # Each commit is another agent, so only a family's newest lines up from one build to the next.
        newest = {name: figures.get(name) for name in ("mean_score", "score_ceiling", "splits")}
        by_family[row["family"]] = _stated(newest | {"commit": row["commit"]})
    query = "SELECT count(*) AS recordings, count_if(status = 'rejected')::INT AS rejected FROM recordings"
    # Nested, because DVC fails on a metric that has the name of a stage's dependency, such as `recordings`.
    return {"files": _stated(fetch(connection, query)[0]), "by_agent": by_agent, "by_family": by_family}


def _stated(figures: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in figures.items() if value is not None}
