-- One row is a pass of a game that counts for a side, or a play of an unknown game.
WITH plays AS (
    SELECT side, scorecard_id, own.game_id, play, recording_hash, run, own.is_best, card.started_at, ending, has_crashed,
        own.version_rank,
        NOT is_recorded AND actions > 0 AS is_unrecorded,
        -- A play that may have been in another pass is unknown to a side that has only this one.
        is_pass_unknown AND count(DISTINCT scorecard_id) OVER (PARTITION BY side) = 1 AS is_unknown,
        if(is_unknown, NULL, own.score) AS score,
        if(is_unknown, 100, own.score_ceiling) AS score_ceiling,
        if(is_unknown, NULL, own.played_score) AS played_score,
        CASE WHEN own.score IS NOT NULL AND NOT is_unknown THEN levels END AS levels,
        -- A play counts once, on the first of the side's scorecards that has it.
        precedence = min(precedence) OVER (PARTITION BY side, play) AS counts_here
    FROM ref('sides')
    JOIN ref('scorecard_plays') AS own USING (scorecard_id)
    JOIN (SELECT scorecard_id, precedence, started_at FROM ref('scorecard_scores')) AS card USING (scorecard_id)
    LEFT JOIN (
        SELECT recording_hash, run, actions, ending, has_crashed, is_recorded,
            coalesce(stalled_level - 1, levels_completed) AS levels
        FROM ref('runs')
    ) USING (recording_hash, run)
),

passes AS (
    SELECT
        side,
        scorecard_id,
        game_id,
        coalesce(game_of(game_id), play) AS game,
        started_at,
        version_rank,
        max(score) AS score,
        max(played_score) AS played_score,
        max(score_ceiling) AS score_ceiling,
        max(levels) AS levels,
        bool_and(coalesce(ending = 'empty', false)) AS is_empty,
        coalesce(bool_or(ending = 'playing'), false) AS is_playing,
        coalesce(bool_and(has_crashed), false) AS has_crashed,
        count(*) FILTER (is_unrecorded) AS unrecorded_runs,
        any_value(recording_hash) FILTER (is_best AND is_unknown IS NOT TRUE) AS recording_hash,
        any_value(run) FILTER (is_best AND is_unknown IS NOT TRUE) AS run
    FROM plays
    GROUP BY ALL
    HAVING bool_or(counts_here)
),

-- A game counts once, by the newest version that was played.
counted AS (
    SELECT passes.*, baseline_hash, games.levels AS all_levels
    FROM passes
    LEFT JOIN ref('games') USING (game_id)
    QUALIFY passes.version_rank IS NOT DISTINCT FROM min(passes.version_rank) OVER (PARTITION BY side, passes.game)
)

SELECT counted.*, 1 / passes / games AS weight
FROM counted
JOIN (SELECT side, game, count(*) AS passes, count(*) OVER (PARTITION BY side) AS games FROM counted GROUP BY side, game)
    USING (side, game)
