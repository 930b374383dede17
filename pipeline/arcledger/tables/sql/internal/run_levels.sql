-- One row is a level of a run, with its weight and score.
WITH levels AS (
    SELECT *, unnest(generate_series(1, coalesce(len(baseline_actions), len(level_actions)))) AS level FROM ref('runs')
)

SELECT
    recording_hash,
    run,
    scorecard_id,
    agent,
    is_human,
    is_best,
    game_id,
    baseline_hash,
    rules,
    budget,
    stalled_level,
    level,
    level <= scored_levels AS is_completed,
    level_actions[level] AS actions,
    list_sum(level_actions[:level]) AS cumulative_actions,
    baseline_actions[level] AS baseline_actions,
    level_weight(rules, level) AS weight,
    CASE WHEN score IS NOT NULL THEN level_score(rules, baseline_actions[level], level_actions[level], is_completed) END
        AS score
FROM levels
