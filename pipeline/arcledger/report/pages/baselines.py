"""The page of the published baselines and their revisions."""

import tempfile
from itertools import groupby
from pathlib import Path

from arcledger.analysis.changes.finding import COMPARED, PARTS, Changes, changes_since_played
from arcledger.analysis.changes.note import headline, sections
from arcledger.report import charts
from arcledger.report.pages.standings import Values, grouped
from arcledger.runtime.database import Connection, Row, fetch
from arcledger.tables.snapshots import snapshot_of

# The other figures use the latest lists, whichever are active. Their totals tell which lists those are.
_OVERALL = """
    WITH lists AS (
        SELECT game_id, release, bool_or(is_active) AS is_active, list(baseline_actions) AS actions
        FROM baselines
        GROUP BY game_id, release, baseline_hash
    ),

    latest AS (
        FROM lists
        JOIN game_baseline_stats USING (game_id)
        WHERE len(actions) = levels AND list_sum(actions) = total_actions
        QUALIFY row_number() OVER (PARTITION BY game_id ORDER BY is_active DESC, release DESC, list_sort(actions)) = 1
    )

    SELECT
        (SELECT max(release) FROM lists WHERE release <> 'local') AS release,
        list_median(flatten(list(actions))) AS median_actions,
        count(*) FILTER (release = 'local') AS revised_games
    FROM latest
"""
REVISIONS = """
    SELECT
        old_release, new_release, game, old_game_id, new_game_id, is_same_version,
        list({level: level, old: old_actions, new: new_actions} ORDER BY level) AS levels
    FROM baseline_changes
    GROUP BY old_release, new_release, game, change, old_game_id, new_game_id, is_same_version
    ORDER BY new_release DESC, old_release DESC, game, change
"""


_IS_REVISED = """
    FROM runs LEFT JOIN games USING (game_id)
    WHERE NOT is_human AND (is_superseded OR round(played_score - score, 9) <> 0)
    LIMIT 1
"""


def revised_since_played(tables: Connection) -> Changes | None:
    """None where every play is on today's terms."""
    if not tables.execute(_IS_REVISED).fetchall():
        return None
    with tempfile.TemporaryDirectory(prefix="arcledger-") as scratch:
        return changes_since_played(snapshot_of(tables, COMPARED), Path(scratch))


def baselines(tables: Connection, games: list[Row], revised: Changes | None) -> Values:
    levels = fetch(tables, "FROM level_baseline_stats ORDER BY level")
    lengths = fetch(tables, "FROM game_baseline_stats ORDER BY total_actions DESC, game_id")
    revisions = groupby(fetch(tables, REVISIONS), lambda row: (row["old_release"], row["new_release"]))
    return {
        "revised": revised,
        "as_played": revised and {"headline": headline(revised), "sections": sections(revised)},
        "games_of": grouped(revised.games if revised else [], "agent"),
        "causes": [part for part in PARTS if revised and any(agent[part] for agent in revised.moved)],
        "overall": fetch(tables, _OVERALL)[0],
        "levels": levels,
        "lengths": lengths,
        "games": [game for game in games if game["is_current"]],
        "medians": charts.median_by_level(levels),
        "totals": charts.games_by_length(lengths),
        "revisions": [(*releases, list(rows)) for releases, rows in revisions],
    }
