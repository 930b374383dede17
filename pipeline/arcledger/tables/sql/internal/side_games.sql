-- One row is a game of a side, over its passes, or a play of an unknown game.
SELECT
    side,
    game,
    list(DISTINCT game_id) AS game_ids,
    bool_and(game_id IS NULL) AS is_stray,
    {
        score: sum(score ORDER BY pass) / count(*),
        ceiling: avg(score_ceiling ORDER BY pass),
        passes: count(*),
        variance: var_samp(coalesce(score, 0) ORDER BY pass) / count(*)
    } AS part,
    {score: sum(played_score ORDER BY pass) / count(*), passes: count(*)} AS played_part,
    last(score ORDER BY pass) AS latest,
    max(score) AS best,
    sum(levels) / count(*) AS levels
FROM ref('side_passes')
GROUP BY side, game
