SELECT game_id, count(*) AS levels, sum(actions) AS total_actions
FROM public_levels
GROUP BY game_id
