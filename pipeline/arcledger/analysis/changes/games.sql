-- One row is a game whose score moved for an agent. Its difference and parts are in points of that agent's total.
WITH stages AS (
    SELECT agent, stage, count(*) AS games
    FROM side_games
    GROUP BY agent, stage
    QUALIFY count(*) OVER (PARTITION BY agent) = 5
),

staged AS (
    SELECT
        agent,
        game,
        arg_max(list_max(game_ids), stage) AS game_id,
        list(part.score ORDER BY stage) AS scores,
        list(coalesce(part.score, 0) / games ORDER BY stage) AS points
    FROM stages
    JOIN (SELECT DISTINCT agent, game FROM side_games WHERE NOT is_stray) USING (agent)
    LEFT JOIN side_games USING (agent, stage, game)
    GROUP BY agent, game
)

SELECT
    agent,
    game_id,
    scores[1] AS before,
    scores[5] AS after,
    round(points[5] - points[1], 9) AS difference,
    round(points[2] - points[1], 9) AS by_baselines,
    round(points[3] - points[2], 9) AS by_rules,
    round(points[4] - points[3], 9) AS by_versions,
    round(points[5] - points[4], 9) AS by_plays
FROM staged
WHERE len(list_distinct([coalesce(round(score, 9), -1) FOR score IN scores])) > 1
ORDER BY agent, game_id
