-- One row is a game id that people played.
SELECT game_id, count(*) AS plays, count(*) FILTER (is_win) AS wins, wins >= 2 AS is_admitted
FROM ref('human_plays')
GROUP BY game_id
