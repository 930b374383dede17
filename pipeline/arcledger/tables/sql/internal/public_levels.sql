-- The levels of the current public games, whichever baselines are chosen for scoring.
SELECT game_id, generate_subscripts(latest_baseline, 1) AS level, unnest(latest_baseline) AS actions
FROM game_ids
JOIN games USING (game_id)
WHERE is_current AND is_public
