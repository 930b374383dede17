"""What each page shows, as the values for its template."""

import hashlib
import re
from itertools import groupby
from typing import Any

from arcledger.report import charts
from arcledger.tables.database import Connection, Row, fetch
from arcledger_schemas.codes import CODES

type Values = dict[str, Any]

MOST_ROWS = 200
_MOST_CHARTED_AGENTS = 24
_MOST_MAPS = 8

_SCORECARDS = """
    WITH provenance AS (
        SELECT
            scorecard_id,
            list_sort(list(DISTINCT release) FILTER (release IS NOT NULL)) AS releases,
            count(*) FILTER (NOT is_current) AS superseded
        FROM game_scores
        LEFT JOIN games USING (game_id)
        LEFT JOIN (SELECT game_id, release FROM baselines WHERE is_active AND level = 1) USING (game_id)
        GROUP BY scorecard_id
    )
    FROM scorecard_scores LEFT JOIN provenance USING (scorecard_id) ORDER BY score DESC NULLS LAST, scorecard_id
"""
_MAP = """
    WITH best_runs AS (
        SELECT recording_hash, run FROM runs WHERE agent = ? AND score IS NOT NULL AND NOT is_human
        QUALIFY row_number() OVER (PARTITION BY scorecard_id, game_id ORDER BY score DESC, recording_hash, run) = 1
    )
    SELECT game_id, level, avg(score ORDER BY scorecard_id) AS score
    FROM level_scores SEMI JOIN best_runs USING (recording_hash, run)
    GROUP BY game_id, level
    ORDER BY game_id, level
"""
_GAMES = """
    WITH played AS (
        SELECT game_id, count(*) FILTER (NOT is_human) AS runs, max(score) FILTER (NOT is_human) AS best_score
        FROM runs WHERE game_id IS NOT NULL GROUP BY game_id
    )
    SELECT *
    FROM played
    FULL JOIN games USING (game_id)
    LEFT JOIN solvability USING (game_id)
    LEFT JOIN (SELECT game_id, release FROM baselines WHERE is_active AND level = 1) USING (game_id)
    WHERE is_current OR runs IS NOT NULL
    ORDER BY game_id
"""
_REVISIONS = """
    SELECT
        old_release, new_release, game, old_game_id, new_game_id, is_same_version,
        list({level: level, old: old_actions, new: new_actions} ORDER BY level) AS levels
    FROM baseline_changes
    GROUP BY old_release, new_release, game, change, old_game_id, new_game_id, is_same_version
    ORDER BY new_release DESC, old_release DESC, game, change
"""


def page_of_game(game_id: str) -> str:
    """Any id gives a safe file name of its own."""
    is_plain = re.fullmatch("[a-z0-9-]{1,80}", game_id)
    return f"games/{game_id if is_plain else hashlib.sha256(game_id.encode()).hexdigest()[:16]}.html"


def list_games(tables: Connection) -> list[Row]:
    return fetch(tables, _GAMES)


def overview(tables: Connection, games: list[Row]) -> Values:
    agents = fetch(tables, "FROM agent_scores ORDER BY mean_score DESC NULLS LAST, agent")
    scored = [agent for agent in agents if agent["scorecards"]]
    scorecards = fetch(tables, _SCORECARDS)
    (totals,) = fetch(
        tables,
        """SELECT count(*) AS recordings, count(*) FILTER (status = 'rejected') AS rejected,
            (SELECT count(score) FROM runs WHERE NOT is_human) AS runs,
            (SELECT count(*) FROM human_plays) AS human_plays,
            (SELECT count(*) FROM runs WHERE is_recorded) AS recorded_runs
        FROM recordings""",
    )
    has_spread = any(agent["scorecards"] > 1 for agent in scored)
    return {
        "totals": totals,
        "agents": agents,
        "scorecards": scorecards,
        "games": [game for game in games if game["runs"] is not None],
        "spread": charts.scorecard_spread(scored[:_MOST_CHARTED_AGENTS], scorecards) if has_spread else None,
        "maps": {
            agent["agent"]: charts.score_map(fetch(tables, _MAP, agent["agent"])) for agent in scored[:_MOST_MAPS]
        },
        "unmapped": len(scored[_MOST_MAPS:]),
    }


def findings(tables: Connection) -> Values:
    rows = fetch(tables, "FROM findings ORDER BY severity, code, source, path")
    return {"groups": [(code, CODES[code], list(group)) for code, group in groupby(rows, lambda row: row["code"])]}


def baselines(tables: Connection, games: list[Row]) -> Values:
    levels = fetch(tables, "FROM level_baseline_stats ORDER BY level")
    lengths = fetch(tables, "FROM game_baseline_stats ORDER BY total_actions DESC, game_id")
    revisions = groupby(fetch(tables, _REVISIONS), lambda row: (row["old_release"], row["new_release"]))
    return {
        "levels": levels,
        "lengths": lengths,
        "games": [game for game in games if game["is_current"]],
        "medians": charts.median_by_level(levels),
        "totals": charts.games_by_length(lengths),
        "revisions": [(*releases, list(rows)) for releases, rows in revisions],
    }


def game(tables: Connection, row: Row) -> Values:
    def rows(query: str) -> list[Row]:
        return fetch(tables, query, row["game_id"])

    runs = rows(
        "FROM runs WHERE game_id = ? ORDER BY is_human, score DESC NULLS LAST, levels_completed DESC, path, run"
    )
    best: dict[str, Row] = {}
    for run in runs:
        if not run["is_human"] and _has_counts(run):
            best.setdefault(run["agent"], run)
    shown = list(best.values())[: len(charts.COLOURS)]
    colours = dict(zip(sorted(run["agent"] for run in shown), charts.COLOURS, strict=False))
    baseline = row["baseline_actions"] or []
    people = [play for play in rows("FROM human_plays WHERE game_id = ? ORDER BY ALL") if _has_counts(play)]
    levels = rows("FROM level_solvability WHERE game_id = ? ORDER BY level")
    completions = rows("FROM human_efficiency WHERE game_id = ? AND efficiency IS NOT NULL ORDER BY ALL")
    return {
        "game": row,
        "runs": runs,
        "uncharted": len(best) - len(shown),
        "by_level": charts.actions_by_level(baseline, shown, colours) if baseline or shown else None,
        "progression": charts.progression(baseline, shown, people[:MOST_ROWS], colours),
        "solvability": charts.solvability(levels) if levels else None,
        "efficiency": charts.efficiency(completions) if completions else None,
    }


def _has_counts(run: Row) -> bool:
    return run["level_actions"] is not None and run["levels_completed"] is not None
