-- One row is a current public game, with its latest baseline.
SELECT game_id, count(*) AS levels, sum(actions) AS total_actions
FROM ref('public_levels')
GROUP BY game_id
