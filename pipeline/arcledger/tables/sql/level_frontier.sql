-- One row is a level of a game id that some agent played.
WITH unreached AS (
    SELECT recording_hash, run, sum(points_lost ORDER BY level) AS rest
    FROM ref('level_scores')
    WHERE loss = 'unreached'
    GROUP BY recording_hash, run
),

levels AS (
    SELECT
        game_id, level, agent, baseline_actions, actions, is_completed, points_lost, stalled_level,
        is_completed IS NOT NULL AND (stop IS NULL OR level < stalled_level OR (level = stalled_level AND stop = 'stalled'))
            AS is_reached,
        score IS NOT NULL OR baseline_actions IS NULL AS is_counted,
        rest
    FROM ref('level_scores')
    LEFT JOIN ref('run_stops') USING (recording_hash, run)
    LEFT JOIN unreached USING (recording_hash, run)
    WHERE NOT is_human AND game_id IS NOT NULL
),

summed AS (
    SELECT
        game_id,
        level,
        min(baseline_actions) AS baseline_actions,
        count(*) FILTER (is_reached) AS runs_reached,
        count(*) FILTER (is_reached AND is_completed) AS runs_completed,
        count(DISTINCT agent) FILTER (is_reached AND is_completed) AS agents_completed,
        min(actions) FILTER (is_reached AND is_completed AND is_counted AND actions > 0) AS best_actions,
        count(points_lost) FILTER (is_reached) AS scored,
        sum(points_lost ORDER BY points_lost) FILTER (is_reached AND level = stalled_level) AS on_it,
        sum(rest ORDER BY rest) FILTER (is_reached AND level = stalled_level) AS behind_it
    FROM levels
    GROUP BY game_id, level
)

SELECT
    *,
    coalesce(on_it, 0) / nullif(max(scored) OVER same_game, 0) AS points,
    coalesce(behind_it, 0) / nullif(max(scored) OVER same_game, 0) AS points_behind
FROM summed
WINDOW same_game AS (PARTITION BY game_id)
