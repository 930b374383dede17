-- One row is a level that a person completed.
SELECT
    game_id,
    level,
    guid,
    recording_hash,
    run,
    actions,
    cumulative_actions,
    baseline_actions / nullif(actions, 0) AS efficiency
FROM ref('run_levels')
SEMI JOIN ref('human_plays') USING (recording_hash, run)
WHERE is_completed AND actions IS NOT NULL
