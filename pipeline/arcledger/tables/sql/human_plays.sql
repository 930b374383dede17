-- One row is a person's session, as its first run that went furthest.
SELECT
    recording_hash,
    run,
    guid,
    runs.game_id,
    state = 'WIN' AS is_win,
    levels_completed,
    actions,
    level_actions,
    score,
    baseline_actions,
    CASE WHEN is_recorded THEN played_game_id END AS played_game_id,
    coalesce(is_recorded AND played_game_id <> runs.game_id, false) AS is_relabelled
FROM ref('runs')
JOIN (SELECT source, path, played_game_id FROM ref('in_files')) USING (source, path)
WHERE is_human AND runs.game_id IS NOT NULL
QUALIFY row_number() OVER (
    PARTITION BY runs.game_id, coalesce(guid, recording_hash)
    ORDER BY levels_completed DESC, actions = 0, started_at, recording_hash, run
) = 1
