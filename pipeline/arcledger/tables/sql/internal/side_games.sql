-- One row is a game of a side, over its passes, or a play of an unknown game.
SELECT
    side,
    game,
    list(DISTINCT game_id) AS game_ids,
    bool_and(game_id IS NULL) AS is_stray,
    {
        score: sum(score ORDER BY scorecard_id, game_id) / count(*),
        ceiling: avg(score_ceiling ORDER BY scorecard_id, game_id),
        passes: count(*),
        variance: var_samp(coalesce(score, 0) ORDER BY scorecard_id, game_id) / count(*)
    } AS part,
    {score: sum(played_score ORDER BY scorecard_id, game_id) / count(*), passes: count(*)} AS played_part,
    last(score ORDER BY started_at NULLS FIRST, length(scorecard_id), scorecard_id, game_id) AS latest,
    max(score) AS best,
    sum(levels) / count(*) AS levels
FROM ref('side_passes')
GROUP BY side, game
