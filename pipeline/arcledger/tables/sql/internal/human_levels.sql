-- One row is a level that people completed, with the actions that each of them needed.
SELECT game_id, level, list(actions ORDER BY actions) AS human_actions FROM ref('human_efficiency') GROUP BY game_id, level
