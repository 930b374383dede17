-- One row is a run, from one full reset to the next. It stands once, under the first of its scorecards.
SELECT
    runs.* EXCLUDE (file_agent),
    scorecard_id,
    coalesce(evaluations.agent, file_agent) AS agent,
    coalesce(is_best, false) AS is_best,
    CASE WHEN state = 'WIN' THEN 'won' WHEN actions = 0 THEN 'empty' ELSE stated.ending END AS ending
FROM ref('scored_runs') AS runs
LEFT JOIN (SELECT recording_hash, run, scorecard_id, is_best FROM ref('scorecard_plays') WHERE is_home)
    USING (recording_hash, run)
LEFT JOIN (SELECT play_key, ending FROM ref('in_entries') WHERE is_home) AS stated USING (play_key)
LEFT JOIN ref('in_evaluations') AS evaluations USING (scorecard_id)
