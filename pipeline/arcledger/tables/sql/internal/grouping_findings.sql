-- One row is a file whose scorecard is only its folder, where that changes a total.
WITH by_folder AS (
    SELECT source, path, line, scorecard_id, f.game_id, max(score) AS score
    FROM ref('in_files') AS f
    JOIN ref('runs') USING (source, path, scorecard_id)
    WHERE is_placed_by_folder AND score IS NOT NULL
    GROUP BY ALL
),

-- They may be several evaluations, and then the best of N is taken for one.
rivals AS (
    SELECT source, path, line, concat(
        count(*) OVER same_game, ' files in its folder play ', game_id, ', expected one or a card; ',
        'taken as one evaluation, in which only the best counts'
    ) AS message
    FROM by_folder
    WINDOW same_game AS (PARTITION BY scorecard_id, game_id)
    QUALIFY max(score) OVER same_game > min(score) OVER same_game
),

-- They may have strayed from an evaluation, and then they count as one of their own.
strays AS (
    SELECT source, path, line, concat(
        'its folder has ', cards.games, ' of the agent''s ', agents.games, ' games, expected all or a card; ',
        'taken as an evaluation of its own'
    ) AS message
    FROM by_folder
    JOIN ref('scorecard_scores') AS cards USING (scorecard_id)
    JOIN ref('agent_scores') AS agents USING (agent)
    WHERE 2 * cards.games <= agents.games
)

SELECT DISTINCT ON (source, path) *, 'grouping-guessed' AS code
FROM (FROM rivals UNION ALL FROM strays)
ORDER BY source, path, message
