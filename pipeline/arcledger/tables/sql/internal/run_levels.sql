-- One row is a level of a run, with its weight and score.
WITH levels AS (
    SELECT
        *,
        unnest(generate_series(1, coalesce(len(baseline_actions), len(level_actions)))) AS level,
        -- A card may list only the completed levels. A run with no actions that is not `empty` had no counts at all.
        CASE WHEN NOT is_recorded AND (len(on_card.level_actions) = levels_completed OR (actions = 0 AND ending IS NULL))
            THEN levels_completed + 1 END AS unstated_level
    FROM ref('runs')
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
    CASE WHEN level IS DISTINCT FROM unstated_level THEN level_actions[level] END AS actions,
    CASE WHEN coalesce(level < unstated_level, true) THEN list_sum(level_actions[:level]) END AS cumulative_actions,
    baseline_actions[level] AS baseline_actions,
    level_weight(rules, level) AS weight,
    CASE WHEN score IS NOT NULL THEN level_score(rules, baseline_actions[level], level_actions[level], is_completed) END
        AS score
FROM levels
