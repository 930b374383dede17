-- One row is a level that a person completed.
WITH levels AS (
    SELECT *, unnest(generate_series(1, least(levels_completed, len(level_actions), len(baseline_actions)))) AS level
    FROM ref('human_plays')
    WHERE levels_completed IS NOT NULL
)

SELECT
    game_id,
    level,
    guid,
    recording_hash,
    run,
    level_actions[level] AS actions,
    list_sum(level_actions[:level]) AS cumulative_actions,
    baseline_actions[level] / nullif(level_actions[level], 0) AS efficiency
FROM levels
WHERE level_actions[level] IS NOT NULL
