-- One row is a level of a current public game, whichever baselines are chosen for scoring.
SELECT game_id, generate_subscripts(latest_baseline, 1) AS level, unnest(latest_baseline) AS actions
FROM ref('game_ids')
JOIN ref('games') USING (game_id)
WHERE is_current AND is_public
