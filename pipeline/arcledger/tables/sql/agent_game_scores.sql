-- One row is an agent on a game id, over its passes.
SELECT
    side AS agent,
    game_id,
    count(*) AS passes,
    sum(score ORDER BY pass) / count(*) AS score,
    avg(score_ceiling ORDER BY pass) AS score_ceiling,
    sum(weight ORDER BY pass) AS weight
FROM ref('side_passes')
GROUP BY side, game_id
