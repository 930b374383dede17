SELECT
    level,
    count(*) AS games,
    min(actions) AS min_actions,
    median(actions) AS median_actions,
    max(actions) AS max_actions
FROM public_levels
GROUP BY level
