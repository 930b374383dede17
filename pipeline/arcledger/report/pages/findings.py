"""The page of problems."""

from arcledger.report.pages.standings import Values, grouped
from arcledger.runtime.database import Connection, Row, fetch
from arcledger_schemas.codes import CODES

FINDINGS = """
    WITH of_cards AS (
        SELECT source, path, CASE WHEN count(DISTINCT agent) = 1 THEN min(agent) END AS agent
        FROM cards
        JOIN scorecard_scores USING (scorecard_id)
        GROUP BY source, path
    ),

    of_games AS (
        SELECT source, path, CASE WHEN count(DISTINCT game_id) = 1 THEN min(game_id) END AS game_id
        FROM (SELECT source, path, game_id FROM metadata UNION ALL SELECT source, path, game_id FROM runs)
        GROUP BY source, path
    )

    SELECT
        findings.*,
        recordings.path IS NOT NULL AS is_recording,
        coalesce(recordings.agent, of_cards.agent) AS agent,
        coalesce(recordings.game_id, of_games.game_id) AS game_id
    FROM findings
    LEFT JOIN recordings USING (source, path)
    LEFT JOIN of_cards USING (source, path)
    LEFT JOIN of_games USING (source, path)
    ORDER BY severity, code, source, path, line
"""


def findings(tables: Connection, games: list[Row]) -> Values:
    def kind_of(row: Row) -> object:
        return CODES.get(row["code"]) or row | {"cause": "This is one of the ledger's own checks."}

    groups = grouped(fetch(tables, FINDINGS), "code")
    return {
        "groups": [(code, kind_of(rows[0]), rows) for code, rows in groups.items()],
        "game_ids": {game["game_id"] for game in games} - {None},
    }
