-- One row is a game id on a scorecard.
SELECT
    scorecard_id,
    agent,
    plays.game_id,
    games.baseline_hash,
    getvariable('rules') AS rules,
    getvariable('budget')::DOUBLE AS budget,
    count(run) AS runs,
    max(levels_completed) AS levels_completed,
    coalesce(sum(actions), 0) AS actions,
    max(if(is_pass_unknown, NULL, plays.score)) AS score,
    max(if(is_pass_unknown, 100, plays.score_ceiling)) AS score_ceiling,
    max(if(is_pass_unknown, NULL, plays.played_score)) AS played_score,
    min(plays.version_rank) AS play_rank,
    count(*) FILTER (is_on_trust AND actions > 0) AS unrecorded_runs,
    bool_and(coalesce(runs.ending = 'empty', false)) AS is_empty,
    min(started_at) AS started_at
FROM ref('scorecard_plays') AS plays
JOIN ref('in_evaluations') USING (scorecard_id)
LEFT JOIN ref('scored_runs') AS runs USING (recording_hash, run)
LEFT JOIN ref('games') ON games.game_id = plays.game_id
GROUP BY ALL
