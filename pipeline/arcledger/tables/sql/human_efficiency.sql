SELECT
    game_id,
    level,
    guid,
    recording_hash,
    run,
    actions,
    cumulative_actions,
    baseline_actions / nullif(actions, 0) AS efficiency
FROM run_levels
SEMI JOIN human_plays USING (recording_hash, run)
WHERE is_completed AND actions IS NOT NULL
