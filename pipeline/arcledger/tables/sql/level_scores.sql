-- One row is a level of a run.
WITH shortfalls AS (
    SELECT
        recording_hash,
        run,
        sum(weight) AS total_weight,
        sum(weight * (100 - score) ORDER BY level) FILTER (score > 0 AND score < 100) AS shortfall,
        coalesce(sum(weight * (score - 100) ORDER BY level) FILTER (score > 100), 0) AS surplus
    FROM ref('run_levels')
    GROUP BY recording_hash, run
)

SELECT
    levels.*,
    -- Points over 100 only make up for the run's other completed levels, so they shrink those losses pro rata.
    weight / total_weight * CASE
        WHEN score >= 100 THEN 0
        WHEN score > 0 THEN (100 - score) * greatest(0, 1 - surplus / shortfall)
        WHEN score = 0 THEN 100
    END AS points_lost,
    CASE WHEN points_lost > 0 THEN
        CASE WHEN is_completed THEN 'slow' WHEN level = stalled_level THEN 'stalled' ELSE 'unreached' END
    END AS loss,
    CASE WHEN is_completed AND NOT is_human THEN 100 * list_avg([
        (theirs > levels.actions)::INT + (theirs = levels.actions)::INT / 2 FOR theirs IN human_actions
    ]) END AS human_percentile
FROM ref('run_levels') AS levels
JOIN shortfalls USING (recording_hash, run)
LEFT JOIN ref('human_levels') USING (game_id, level)
