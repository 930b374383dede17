-- One row is a run, from one full reset to the next. It stands once, under the first of its scorecards.
SELECT
    runs.* EXCLUDE (file_agent),
    played.* EXCLUDE (recording_hash, run),
    scorecard_id,
    coalesce(evaluations.agent, file_agent) AS agent,
    coalesce(is_best, false) AS is_best,
    coalesce(is_interrupted, false) AS is_interrupted,
    coalesce(is_replaced, false) AS is_replaced
FROM ref('scored_runs') AS runs
LEFT JOIN ref('played_runs') AS played USING (recording_hash, run)
LEFT JOIN (
    SELECT recording_hash, run, scorecard_id, is_best, is_interrupted, is_replaced FROM ref('scorecard_plays') WHERE is_home
) USING (recording_hash, run)
LEFT JOIN ref('in_evaluations') AS evaluations USING (scorecard_id)
