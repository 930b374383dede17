-- One row is a scorecard.
WITH played AS (
    SELECT
        scorecard_id,
        count(score) AS games,
        count(*) - count(score) AS unscored_games,
        sum(unrecorded_runs) AS unrecorded_runs,
        avg(score ORDER BY game_id) AS score,
        min(started_at) AS started_at,
        list(DISTINCT game) AS played_games,
        list(DISTINCT is_public) AS kinds,
        bool_and(coalesce(is_current, false)) AS is_current
    FROM ref('game_scores')
    LEFT JOIN ref('games') USING (game_id)
    GROUP BY scorecard_id
),

-- In competition a game counts once: by its current version if that was played, else by its best.
competed AS (
    SELECT scorecard_id, count(*) AS competed_games, sum(score ORDER BY game) AS total
    FROM (
        SELECT DISTINCT ON (scorecard_id, game) scorecard_id, game, score
        FROM ref('game_scores')
        JOIN ref('games') USING (game_id)
        WHERE score IS NOT NULL
        ORDER BY scorecard_id, game, is_current DESC, score DESC
    )
    GROUP BY scorecard_id
),

-- The available games are the public ones, the user's own or both, going by which kinds the scorecard played.
unplayed AS (
    SELECT scorecard_id, count(*) AS unplayed_games
    FROM played
    JOIN ref('games') ON games.is_current AND is_available
        AND list_contains(kinds, is_public) AND NOT list_contains(played_games, game)
    -- A game whose recording was rejected has an unknown score, which is not 0.
    ANTI JOIN (SELECT scorecard_id, game_of(game_id) AS game FROM ref('in_files') WHERE copy_of IS NULL)
        USING (scorecard_id, game)
    -- A card from competition mode lists every game that was available.
    ANTI JOIN (FROM ref('in_card_runs') WHERE is_competition AND is_card) USING (scorecard_id)
    GROUP BY scorecard_id
),

recorded AS (
    SELECT
        scorecard_id,
        count_if(NOT is_used OR NOT has_outcomes OR coalesce(most_levels > len(baseline_actions), true))
            AS unscored_recordings
    FROM ref('in_files')
    LEFT JOIN ref('games') USING (game_id)
    WHERE NOT is_card AND NOT is_human AND copy_of IS NULL AND part_of IS NULL
    GROUP BY scorecard_id
)

SELECT
    scorecard_id,
    agent,
    getvariable('rules') AS rules,
    getvariable('budget')::DOUBLE AS budget,
    coalesce(played.games, 0) AS games,
    score,
    total / (competed_games + coalesce(unplayed_games, 0)) AS competition_score,
    coalesce(unscored_recordings, 0) AS unscored_recordings,
    coalesce(unscored_games, 0) AS unscored_games,
    coalesce(unrecorded_runs, 0) AS unrecorded_runs,
    is_current,
    coalesce(opened_at, started_at) AS started_at,
    tags,
    source_url,
    config
FROM played
FULL JOIN recorded USING (scorecard_id)
LEFT JOIN ref('in_evaluations') USING (scorecard_id)
LEFT JOIN competed USING (scorecard_id)
LEFT JOIN unplayed USING (scorecard_id)
