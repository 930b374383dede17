"""The page that shows where the runs of all agents stop."""

from arcledger.report.pages.standings import Values, grouped
from arcledger.runtime.database import Connection, Row, fetch

LEVELS = """
    SELECT frontier.*, coalesce(people.completed, 0) AS people_completed
    FROM level_frontier AS frontier
    LEFT JOIN level_solvability AS people USING (game_id, level)
    ORDER BY game_id, level
"""


def frontier(tables: Connection, games: list[Row]) -> Values:
    by_id = {game["game_id"]: game for game in games}
    rows = [_game(by_id[game_id], levels) for game_id, levels in grouped(fetch(tables, LEVELS), "game_id").items()]
    rows.sort(key=lambda row: (not row["game"]["is_current"], -round(row["points"] or 0, 6), row["game"]["game_id"]))
    levels = [level for row in rows for level in row["levels"]]
    return {
        "rows": rows,
        "completed": sum(bool(level["runs_completed"]) for level in levels),
        "walls": sum(bool(level["runs_reached"]) and not level["runs_completed"] for level in levels),
        "unreached": sum(not level["runs_reached"] for level in levels),
    }


def _game(game: Row, levels: list[Row]) -> Values:
    """`next` is the level on which the most can be won, or without a baseline the one where most runs stalled."""
    stalls = [level for level in levels if level["runs_reached"] > level["runs_completed"]]
    points = [level["points"] for level in levels if level["points"] is not None]
    return {
        "game": game,
        "levels": levels,
        "points": sum(points) if points else None,
        "furthest": max((level["level"] for level in levels if level["runs_completed"]), default=0),
        "next": max(
            stalls,
            key=lambda level: (round(level["points"] or 0, 6), level["runs_reached"] - level["runs_completed"]),
            default=None,
        ),
    }
