"""A page for each game id."""

from collections.abc import Iterator

from arcledger.analysis.notes import notes_on
from arcledger.report import charts
from arcledger.report.pages.baselines import REVISIONS
from arcledger.report.pages.findings import FINDINGS
from arcledger.report.pages.frontier import LEVELS
from arcledger.report.pages.standings import Standings, Values, best_first, grouped
from arcledger.runtime.database import Connection, Row, fetch

_MOST_CHARTED_AGENTS, _MOST_CHARTED_PEOPLE = 12, 200

_GAMES = """
    WITH played AS (
        SELECT
            game_id,
            if(count(is_human) > 0, count(*) FILTER (NOT is_human), NULL) AS runs,
            max(score) FILTER (NOT is_human) AS best_score,
            true AS is_played
        FROM (SELECT game_id, is_human, score FROM runs UNION ALL BY NAME SELECT game_id FROM game_scores)
        GROUP BY game_id
    )
    SELECT
        *,
        (SELECT min(newest.game_id) FROM games AS newest
            WHERE newest.is_current AND newest.game = split_part(coalesce(played.game_id, games.game_id), '-', 1)
        ) AS current_id
    FROM played
    FULL JOIN games USING (game_id)
    LEFT JOIN solvability USING (game_id)
    LEFT JOIN (SELECT game_id, release FROM baselines WHERE is_active AND level = 1) USING (game_id)
    WHERE is_current OR is_played
    ORDER BY game_id
"""
_HAS_COUNTS = "level_actions IS NOT NULL AND levels_completed IS NOT NULL"
_TOP_RUNS = f"""
    SELECT game_id, agent, level_actions, levels_completed
    FROM runs
    WHERE NOT is_human AND {_HAS_COUNTS}
    QUALIFY row_number() OVER (
        PARTITION BY game_id, agent
        ORDER BY is_best DESC, score DESC NULLS LAST, levels_completed DESC, source, path, run
    ) = 1
    ORDER BY score DESC NULLS LAST, agent
"""
_PEOPLE = f"FROM human_plays WHERE {_HAS_COUNTS} ORDER BY ALL"
_SOLVABILITY = "FROM level_solvability ORDER BY ALL"
COMPLETIONS = "FROM human_efficiency WHERE efficiency IS NOT NULL ORDER BY ALL"


def list_games(tables: Connection) -> list[Row]:
    """The game ids that are current or were played. Runs of no known game stand under the id None."""
    return fetch(tables, _GAMES)


def game_pages(tables: Connection, standings: Standings, games: list[Row]) -> Iterator[Values]:
    top_runs, plays, solvability, efficiency = (
        grouped(fetch(tables, query), "game_id") for query in (_TOP_RUNS, _PEOPLE, _SOLVABILITY, COMPLETIONS)
    )
    revisions = grouped(fetch(tables, REVISIONS), "game")
    frontier, colours = grouped(fetch(tables, LEVELS), "game_id"), standings.colours
    errors = (row for row in fetch(tables, FINDINGS) if row["severity"] == "error" and row["is_recording"])
    rejected = grouped(errors, "game_id")
    unfinished = {
        agent["agent"]: note for agent in standings.agents for note in notes_on(agent) if note.topic == "unfinished"
    }
    for game in games:
        game_id, baseline = game["game_id"], game["baseline_actions"] or []
        runs, people = top_runs[game_id][:_MOST_CHARTED_AGENTS], plays[game_id][:_MOST_CHARTED_PEOPLE]
        keys = ([charts.BASELINE_KEY] if baseline else []) + ([charts.PEOPLE_KEY] if people else [])
        yield {
            "game": game,
            "earlier": [other for other in games if other["current_id"] == game_id != other["game_id"] and game_id],
            "frontier": {row["level"]: row for row in frontier[game_id]},
            "rejected": rejected[game_id],
            "revisions": revisions[game["game"]],
            "results": best_first(standings.results_on_game[game_id]),
            "unfinished": unfinished,
            "keys": keys + [charts.agent_key(run["agent"], colours) for run in runs],
            "uncharted": len(top_runs[game_id]) - len(runs),
            "by_level": charts.actions_by_level(baseline, runs, colours) if baseline or runs else None,
            "progression": charts.progression(baseline, runs, people, colours),
            "solvability": charts.solvability(solvability[game_id]) if solvability[game_id] else None,
            "solvability_keys": charts.SOLVABILITY_KEYS,
            "efficiency": charts.efficiency(efficiency[game_id]) if efficiency[game_id] else None,
        }
