SELECT
    scorecard_id,
    min(agent) AS agent,
    game_id,
    baseline_hash,
    rules,
    count(*) AS runs,
    max(levels_completed) AS levels_completed,
    sum(actions) AS actions,
    max(score) AS score
FROM runs
WHERE NOT is_human
GROUP BY scorecard_id, game_id, baseline_hash, rules
