-- One row is a game id on a scorecard.
SELECT
    scorecard_id,
    min(agent) AS agent,
    game_id,
    baseline_hash,
    rules,
    budget,
    count(*) AS runs,
    max(levels_completed) AS levels_completed,
    sum(actions) AS actions,
    max(score) FILTER (is_best) AS score,
    count_if(NOT is_recorded AND actions > 0) AS unrecorded_runs,
    min(started_at) AS started_at
FROM ref('runs')
WHERE NOT is_human
GROUP BY scorecard_id, game_id, baseline_hash, rules, budget
