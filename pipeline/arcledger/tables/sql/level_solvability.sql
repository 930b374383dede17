-- One row is a level of a game id that people played.
WITH levels AS (
    SELECT game_id, unnest(generate_series(1, max(greatest(len(level_actions), levels_completed)))) AS level
    FROM ref('human_plays')
    GROUP BY game_id
)

SELECT
    game_id,
    level,
    count(*) FILTER (levels_completed >= level - 1) AS reached,
    count(*) FILTER (levels_completed >= level) AS completed,
    completed / nullif(reached, 0) AS completion_rate
FROM levels
JOIN ref('human_plays') USING (game_id)
GROUP BY game_id, level
