-- One row is a level of a game id that people played.
WITH medians AS (
    SELECT game_id, level, len(human_actions) AS players, human_actions[players // 2 + 1] AS upper_median
    FROM ref('human_levels')
),

runners_up AS (
    SELECT game_id, level_actions
    FROM ref('human_plays')
    WHERE is_win
    QUALIFY row_number() OVER (PARTITION BY game_id ORDER BY actions, level_actions) = 2
)

SELECT
    game_id,
    level,
    coalesce(players, 0) AS players,
    upper_median,
    runners_up.level_actions[level] AS second_best,
    games.baseline_actions[level] AS baseline_actions,
    upper_median = games.baseline_actions[level] AS is_match
FROM ref('level_solvability')
LEFT JOIN medians USING (game_id, level)
LEFT JOIN runners_up USING (game_id)
LEFT JOIN ref('games') USING (game_id)
