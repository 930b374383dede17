"""The script that lists each game's runs. It is a script because a page on disk may not fetch.

As with a viewer, its start names all that it was made from, so only the games whose runs changed are listed again.
"""

import json
from collections.abc import Callable

from xxhash import xxh3_64_hexdigest

from arcledger.report.addresses import file_of_game, script_of_game
from arcledger.report.folder import ReportFolder
from arcledger.runtime.caches import PIPELINE
from arcledger.tables.database import Connection, Row

_NAMES = "SELECT agent FROM runs UNION SELECT unnest([agent, scorecard_id]) FROM scorecard_scores"
# All that a list may show.
_SHOWN = """
    shown_runs AS (
        SELECT
            game_id, recording_hash, run, steps_run, source, path, runs.agent, card.agent AS owner, scorecard_id,
            is_human, runs.score, state, levels_completed, stalled_level, actions, runs.total_tokens, is_recorded,
            is_verified, has_frames
        FROM runs
        LEFT JOIN (SELECT source, path, has_frames FROM recordings) USING (source, path)
        LEFT JOIN scorecard_scores AS card USING (scorecard_id)
        {where}
    ),
    shown_scores AS (SELECT game_id, recording_hash, run, level, actions, score, points_lost FROM level_scores {where}),
    shown_waste AS (
        SELECT game_id, recording_hash, run, level, actions, no_effect_actions, revisit_actions, abandoned_actions
        FROM level_waste {where}
    )
"""
_MARKS = f"""
    WITH {_SHOWN.format(where="")}
    SELECT game_id, sum(mark) FROM (
        SELECT game_id, hash(shown_runs) AS mark FROM shown_runs
        UNION ALL SELECT game_id, hash(shown_scores) FROM shown_scores
        UNION ALL SELECT game_id, hash(shown_waste) FROM shown_waste
    )
    GROUP BY game_id
"""
_PUBLIC = "coalesce(($2::TEXT[])[list_position($1::TEXT[], {0})], {0})"
# Scores are rounded here, because a browser would round a half the other way.
_LISTS = f"""
    WITH {_SHOWN.format(where="WHERE list_position($3::TEXT[], game_id) IS NOT NULL")},
    levels AS (
        SELECT recording_hash, run, list(json_array(
            level, coalesce(scores.actions, waste.actions), printf('%.2f', score), printf('%.2f', points_lost),
            no_effect_actions, revisit_actions, abandoned_actions
        ) ORDER BY level) AS levels
        FROM shown_scores AS scores
        FULL JOIN shown_waste AS waste USING (recording_hash, run, level)
        GROUP BY recording_hash, run
    )
    SELECT game_id, string_agg(to_json({{
        id: left(recording_hash, 16) || '-' || coalesce(steps_run, run),
        agent: {_PUBLIC.format("agent")}, owner: {_PUBLIC.format("owner")},
        scorecard: {_PUBLIC.format("scorecard_id")}, is_human: is_human,
        score: printf('%.2f', score), state: state, completed: levels_completed, stalled: stalled_level,
        actions: actions, tokens: total_tokens, is_recorded: is_recorded, is_verified: is_verified,
        has_frames: has_frames, levels: levels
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
    starts: dict[str | None, str] = {}
    for game_id, mark in tables.execute(_MARKS).fetchall():
        about = {
            "key": xxh3_64_hexdigest(repr((PIPELINE.key, mark, renaming)).encode()),
            "id": game_id and public(game_id),
            "file": file_of_game(game_id),
            "baseline": baselines[game_id],
            "budget": budget,
        }
        start = f"const game = {{{', '.join(f'{name}: {json.dumps(value)}' for name, value in about.items())}, runs: ["
        if not folder.keep_if_starts_with(script_of_game(game_id), start.encode()):
            starts[game_id] = start
    for game_id, runs in tables.execute(_LISTS, [*renaming, list(starts)]).fetchall() if starts else ():
        folder.write(script_of_game(game_id), f"{starts[game_id]}{runs}]}};\n".encode())
