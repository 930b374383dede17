"""Rebuilding a scorecard in the toolkit's own JSON shape."""

from itertools import groupby
from typing import Any

from arcledger.runtime.database import Row, fetch
from arcledger.runtime.errors import UsageError
from arcledger.tables.ledger import Ledger

_RUNS = """
    SELECT runs.*, games.baseline_actions, level_scores
    FROM runs
    SEMI JOIN (FROM scorecard_plays WHERE scorecard_id = ? AND score IS NOT NULL AND NOT is_pass_unknown)
        USING (recording_hash, run)
    JOIN games USING (game_id)
    JOIN (SELECT recording_hash, run, list(score ORDER BY level) AS level_scores FROM run_levels GROUP BY ALL)
        USING (recording_hash, run)
    WHERE score IS NOT NULL
    ORDER BY game_id, card_position, started_at, path, run
"""


def rebuild_scorecard(ledger: Ledger, scorecard_id: str | None) -> dict[str, Any]:
    """A run without a score is not listed, and counts 0 in the total."""
    cards = {row["scorecard_id"]: row for row in ledger.rows("scorecard_scores") if row["score"] is not None}
    if scorecard_id is None and len(cards) == 1:
        (scorecard_id,) = cards
    if scorecard_id not in cards:
        choices = f"Choose one with --scorecard: {', '.join(cards)}" if cards else "See `arcledger check`."
        raise UsageError(f"{len(cards)} scorecards here have a score, and a card is of exactly one. {choices}")
    ledger.build("run_levels")
    tags = [row for row in ledger.rows("tag_scores") if row["scorecard_id"] == scorecard_id]
    runs = fetch(ledger.connection, _RUNS, scorecard_id)
    games = [_game(game_id, list(rows)) for game_id, rows in groupby(runs, lambda run: run["game_id"])]
    return {
        "card_id": scorecard_id,
        "score": cards[scorecard_id]["score"],
        **({"opaque": {"budget": budget}} if (budget := cards[scorecard_id]["budget"]) else {}),
        "environments": games,
        "tags_scores": [
            {
                "id": tag["tag"],
                **{key: tag[key] for key in ("score", "levels_completed", "actions")},
                "number_of_levels": tag["levels"],
                "number_of_environments": tag["games"],
            }
            for tag in tags
        ],
        "total_environments_completed": sum(game["completed"] for game in games),
        "total_environments": len(games),
        "total_levels_completed": sum(game["levels_completed"] for game in games),
        "total_levels": sum(game["level_count"] for game in games),
        "total_actions": sum(game["actions"] for game in games),
    }


def _game(game_id: str, rows: list[Row]) -> dict[str, Any]:
    runs = [
        {
            **{key: row[key] for key in ("guid", "score", "levels_completed", "actions", "resets")},
            # The official card keeps GAME_OVER through later resets.
            "state": "GAME_OVER" if row["game_overs"] and row["state"] != "WIN" else row["state"],
            "completed": row["state"] == "WIN",
            "level_scores": row["level_scores"],
            "level_actions": row["level_actions"],
            "level_baseline_actions": row["baseline_actions"],
        }
        for row in rows
    ]
    return {
        "id": game_id,
        "runs": runs,
        "score": max(run["score"] for run in runs),
        "actions": sum(run["actions"] for run in runs),
        "levels_completed": max(run["levels_completed"] or 0 for run in runs),
        "completed": any(run["completed"] for run in runs),
        "level_count": len(runs[0]["level_scores"]),
        "resets": sum(run["resets"] or 0 for run in runs),
    }
