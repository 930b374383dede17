-- One row is a scorecard.
WITH strays AS (
    SELECT scorecard_id, count(DISTINCT play) AS strays FROM ref('scorecard_plays') WHERE game_id IS NULL GROUP BY ALL
),

played AS (
    SELECT
        scorecard_id,
        count(game_id) + coalesce(any_value(strays), 0) AS games,
        count(score) AS scored_games,
        sum(unrecorded_runs) AS unrecorded_runs,
        count(*) FILTER (is_empty) AS empty_games,
        coalesce(any_value(strays), 0) AS unknown_games,
        list({score: score, ceiling: score_ceiling, passes: NULL} ORDER BY game_id) FILTER (game_id IS NOT NULL) AS parts,
        list({score: played_score, passes: NULL} ORDER BY game_id) FILTER (game_id IS NOT NULL) AS played_parts,
        min(started_at) AS started_at,
        list(DISTINCT game_of(game_id)) AS played_games,
        list(DISTINCT is_public) AS kinds,
        bool_and(coalesce(NOT is_superseded, false)) AS is_current
    FROM ref('game_scores')
    LEFT JOIN ref('games') USING (game_id)
    LEFT JOIN strays USING (scorecard_id)
    GROUP BY scorecard_id
),

-- In competition a game counts once: by the newest version that was played.
competed AS (
    SELECT scorecard_id, count(*) AS competed_games, sum(score ORDER BY game) AS total
    FROM (
        SELECT DISTINCT ON (scorecard_id, game) scorecard_id, game_of(game_id) AS game, score
        FROM ref('game_scores')
        WHERE game_id IS NOT NULL
        ORDER BY scorecard_id, game, play_rank, score DESC
    )
    GROUP BY scorecard_id
),

-- The available games are the public ones, the user's own or both, going by which kinds the scorecard played.
unplayed AS (
    SELECT scorecard_id, count(*) AS unplayed_games
    FROM played
    JOIN ref('games') ON games.is_current AND is_available
        AND list_contains(kinds, is_public) AND NOT list_contains(played_games, game)
    -- A card from competition mode lists every game that was available.
    ANTI JOIN (FROM ref('in_evaluations') WHERE is_competition) USING (scorecard_id)
    GROUP BY scorecard_id
),

interrupted AS (
    SELECT scorecard_id, count(DISTINCT play) AS interrupted_plays
    FROM ref('scorecard_plays')
    WHERE is_interrupted AND NOT is_replaced
    GROUP BY scorecard_id
),

recorded AS (
    SELECT
        scorecard_id,
        count_if(NOT is_used OR NOT has_outcomes OR coalesce(most_levels > len(baseline_actions), true))
            AS unscored_recordings
    FROM ref('in_files')
    LEFT JOIN ref('games') USING (game_id)
    WHERE NOT is_card AND copy_of IS NULL AND part_of IS NULL
    GROUP BY scorecard_id
)

SELECT
    evaluations.* EXCLUDE (opened_at, is_finished),
    if(count(interrupted.interrupted_plays) OVER (PARTITION BY pass_id) > 0, false, is_finished) AS is_finished,
    coalesce(interrupted.interrupted_plays, 0) AS interrupted_plays,
    getvariable('rules') AS rules,
    getvariable('budget')::DOUBLE AS budget,
    games,
    total_score(parts, unknown_games) AS score,
    coalesce(total_ceiling(parts, unknown_games), 100) AS score_ceiling,
    total_score(played_parts, unknown_games) AS played_score,
    total / (competed_games + greatest(unplayed_games, unknown_games)) AS competition_score,
    coalesce(unscored_recordings, 0) AS unscored_recordings,
    games - scored_games AS unscored_games,
    unrecorded_runs,
    empty_games,
    is_current,
    coalesce(opened_at, started_at) AS started_at
FROM ref('in_evaluations') AS evaluations
JOIN played USING (scorecard_id)
LEFT JOIN interrupted USING (scorecard_id)
LEFT JOIN recorded USING (scorecard_id)
LEFT JOIN competed USING (scorecard_id)
LEFT JOIN unplayed USING (scorecard_id)
