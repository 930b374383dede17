-- One row is a level number, over the current public games and their latest baselines.
SELECT
    level,
    count(*) AS games,
    min(actions) AS min_actions,
    median(actions) AS median_actions,
    max(actions) AS max_actions
FROM ref('public_levels')
GROUP BY level
