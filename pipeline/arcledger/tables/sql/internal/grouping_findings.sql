-- One row is a file whose scorecard is only its folder, where that changes a total.
WITH by_folder AS (
    SELECT source, path, line, scorecard_id, f.game_id, is_placed_by_folder, max(score) AS score
    FROM ref('in_files') AS f
    JOIN ref('runs') USING (source, path, scorecard_id)
    WHERE (is_placed_by_folder OR card_position IS NULL) AND score IS NOT NULL
    GROUP BY ALL
),

played AS (
    SELECT cards.agent, scorecard_id, game_id, cards.games, count(DISTINCT (source, path)) AS files
    FROM ref('runs')
    JOIN ref('scorecard_scores') AS cards USING (scorecard_id)
    WHERE runs.score IS NOT NULL
    GROUP BY ALL
),

-- Games with a file for each of the agent's scorecards, though some scorecard has none.
misplaced AS (
    SELECT scorecard_id, game_id, true AS is_misplaced
    FROM played
    JOIN ref('agent_scores') USING (agent)
    WINDOW same_game AS (PARTITION BY agent, game_id)
    QUALIFY sum(files) OVER same_game = scorecards AND count(*) OVER same_game < scorecards
),

-- They may be of several evaluations, and then the best of N is taken for one.
rivals AS (
    SELECT source, path, line, concat(
        count(*) OVER same_game, ' files in its folder play ', game_id,
        CASE WHEN is_misplaced THEN ' and another of the agent''s evaluations has none' END,
        ', expected one or a card; taken as one evaluation, in which only the best counts'
    ) AS message
    FROM by_folder
    LEFT JOIN misplaced USING (scorecard_id, game_id)
    WINDOW same_game AS (PARTITION BY scorecard_id, game_id)
    QUALIFY (is_placed_by_folder AND max(score) OVER same_game > min(score) OVER same_game)
        OR (is_misplaced AND count(*) OVER same_game > 1)
),

partial AS (
    SELECT agent, scorecard_id, list(game_id ORDER BY game_id) AS game_ids, agents.games AS all_games,
        2 * played.games <= agents.games AS is_small
    FROM played
    JOIN ref('agent_scores') AS agents USING (agent)
    WHERE played.games < agents.games
    GROUP BY ALL
),

-- They may have strayed from an evaluation: they are few of the games, or what another scorecard has left.
strays AS (
    SELECT source, path, line, concat(
        'its evaluation has ', len(game_ids), ' of the agent''s ', all_games, ' games, expected all or a card; ',
        'taken as one of its own'
    ) AS message
    FROM by_folder
    JOIN partial USING (scorecard_id)
    WHERE is_placed_by_folder AND (is_small OR scorecard_id IN (
        SELECT large.scorecard_id
        FROM partial AS large
        JOIN (SELECT DISTINCT agent, game_ids FROM partial WHERE is_small) AS small USING (agent)
        WHERE NOT large.is_small AND NOT list_has_any(large.game_ids, small.game_ids)
    ))
)

SELECT DISTINCT ON (source, path) *, 'grouping-guessed' AS code
FROM (FROM rivals UNION ALL FROM strays)
ORDER BY source, path, message
