"""The script that lists each game's runs. It is a script because a page on disk may not fetch."""

import json
from collections.abc import Callable

from arcledger.report.addresses import file_of_game, script_of_game
from arcledger.report.folder import ReportFolder
from arcledger.runtime.database import Connection, Row
from arcledger.tables.graph import query_of

_NAMES = "SELECT agent FROM runs UNION SELECT unnest([agent, scorecard_id]) FROM scorecard_scores"
_PUBLIC = "coalesce(($2::TEXT[])[list_position($1::TEXT[], {0})], {0})"
# Duck's history, which stands in for a missing log.
_LACKS_LOG = "runs.mapping_hash IS NULL AND len(runs.made_from) > 0 AND regexp_matches(path, '#[^/]+_p[0-9]+$')"
# Scores are rounded here, because a browser would round a half the other way.
_LISTS = f"""
    WITH shown_runs AS (
        SELECT runs.*, card.agent AS owner, has_frames, stop, {_LACKS_LOG} AS lacks_log
        FROM runs
        LEFT JOIN ({query_of("run_stops")}) USING (recording_hash, run)
        LEFT JOIN recordings USING (source, path)
        LEFT JOIN scorecard_scores AS card ON card.scorecard_id = runs.scorecard_id
    ),

    levels AS (
        SELECT recording_hash, run, list(json_array(
            level, coalesce(scores.actions, waste.actions), printf('%.2f', score), printf('%.2f', points_lost),
            no_effect_actions, revisit_actions, abandoned_actions
        ) ORDER BY level) AS levels
        FROM level_scores AS scores
        FULL JOIN level_waste AS waste USING (recording_hash, run, level)
        GROUP BY recording_hash, run
    )

    SELECT game_id, string_agg(to_json({{
        id: left(recording_hash, 16) || '-' || coalesce(steps_run, run),
        agent: {_PUBLIC.format("agent")}, owner: {_PUBLIC.format("owner")},
        scorecard: {_PUBLIC.format("scorecard_id")}, is_human: is_human,
        score: printf('%.2f', score), state: state, completed: levels_completed, stalled: stalled_level,
        actions: actions, tokens: total_tokens, is_recorded: is_recorded, is_verified: is_verified,
        has_frames: has_frames, is_best: is_best, stop: stop, levels: levels,
        lacks_log: lacks_log
    }}), ',' ORDER BY is_human, shown_runs.score DESC NULLS LAST, levels_completed DESC, source, path, run)
    FROM shown_runs
    LEFT JOIN levels USING (recording_hash, run)
    GROUP BY game_id
"""


def write_run_lists(
    tables: Connection, folder: ReportFolder, games: list[Row], budget: float | None, public: Callable[[str], str]
) -> None:
    private = sorted(name for (name,) in tables.execute(_NAMES).fetchall() if name and public(name) != name)
    renaming = private, list(map(public, private))
    baselines = {game["game_id"]: game["baseline_actions"] for game in games}
    for game_id, runs in tables.execute(_LISTS, renaming).fetchall():
        about = {
            "id": game_id and public(game_id),
            "file": file_of_game(game_id),
            "baseline": baselines[game_id],
            "budget": budget,
        }
        fields = ", ".join(f"{name}: {json.dumps(value)}" for name, value in about.items())
        folder.write(script_of_game(game_id), f"const game = {{{fields}, runs: [{runs}]}};\n".encode())
