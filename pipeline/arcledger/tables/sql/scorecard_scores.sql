WITH played AS (
    SELECT
        scorecard_id,
        min(agent) AS agent,
        count(score) AS games,
        count(*) - count(score) AS unscored_games,
        sum(score ORDER BY game_id) AS total,
        list(DISTINCT game) AS played_games,
        list(DISTINCT is_public) AS kinds,
        bool_and(coalesce(is_current, false)) AS is_current
    FROM game_scores
    LEFT JOIN games USING (game_id)
    GROUP BY scorecard_id
),

-- The available games are the public ones, the user's own or both, going by which kinds the scorecard played.
unplayed AS (
    SELECT scorecard_id, count(*) AS unplayed_games
    FROM played
    JOIN games ON games.is_current AND list_contains(kinds, is_public) AND NOT list_contains(played_games, game)
    -- A game whose recording was rejected has an unknown score, which is not 0.
    ANTI JOIN (SELECT scorecard_id, game_of(game_id) AS game FROM placed_files WHERE copy_of IS NULL)
        USING (scorecard_id, game)
    -- A card from competition mode lists every game that was available.
    ANTI JOIN (FROM card_runs WHERE is_competition AND is_card) USING (scorecard_id)
    GROUP BY scorecard_id
),

recorded AS (
    SELECT
        scorecard_id,
        coalesce(min(agent) FILTER (steps > 0), min(agent)) AS agent,
        count_if(NOT is_counted OR NOT has_outcomes OR games.baseline_hash IS NULL) AS unscored_recordings
    FROM placed_files
    LEFT JOIN games USING (game_id)
    WHERE NOT is_card AND NOT is_human AND copy_of IS NULL
    GROUP BY scorecard_id
)

SELECT
    scorecard_id,
    coalesce(played.agent, recorded.agent) AS agent,
    getvariable('rules') AS rules,
    coalesce(played.games, 0) AS games,
    total / played.games AS score,
    total / (played.games + coalesce(unplayed_games, 0)) AS competition_score,
    coalesce(unscored_recordings, 0) AS unscored_recordings,
    coalesce(unscored_games, 0) AS unscored_games,
    is_current
FROM played
FULL JOIN recorded USING (scorecard_id)
LEFT JOIN unplayed USING (scorecard_id)
