-- One row is a game that counts for an agent by a version that another has replaced.
SELECT DISTINCT
    agent,
    played.game_id,
    current.game_id AS current_id,
    coalesce(old.is_superseded, false) AS was_superseded,
    played.game_id IN (SELECT game_id FROM new_runs WHERE is_recorded) AS is_recorded
FROM (SELECT agent, unnest(game_ids) AS game_id FROM side_games WHERE stage = 4)
JOIN (FROM new_games WHERE is_superseded) AS played USING (game_id)
JOIN (FROM new_games WHERE is_current) AS current ON current.game = played.game
LEFT JOIN old_games AS old ON old.game_id = played.game_id
ORDER BY played.game_id, agent
