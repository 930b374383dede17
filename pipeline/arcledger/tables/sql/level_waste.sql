-- One row is a level that a recorded run played.
SELECT
    recording_hash,
    run,
    level,
    levels.first_line,
    levels.actions,
    no_effect_actions,
    revisit_actions,
    scorecard_id,
    agent,
    is_human,
    game_id,
    CASE WHEN NOT has_lost_actions THEN abandoned_actions END AS abandoned_actions
FROM ref('recounted_levels') AS levels
JOIN ref('runs') USING (source, path, recording_hash, run)
WHERE levels.actions > 0
