-- One row is a level that a recorded run played.
SELECT
    levels.* EXCLUDE (abandoned_actions),
    scorecard_id,
    agent,
    is_human,
    game_id,
    CASE WHEN NOT has_lost_actions THEN abandoned_actions END AS abandoned_actions
FROM ref('recounted_levels') AS levels
JOIN ref('runs') USING (recording_hash, run)
JOIN (SELECT recording_hash, has_lost_actions FROM ref('in_files') WHERE is_used) USING (recording_hash)
WHERE levels.actions > 0
