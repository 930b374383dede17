-- One row is a pass of a game that counts for a side, or a play of an unknown game.
WITH plays AS (
    SELECT
        side, scorecard_id, pass_id, own.game_id, play, recording_hash, run, own.is_best, own.version_rank,
        own.is_interrupted, ending,
        min(card.started_at) OVER (PARTITION BY side, pass_id) AS started_at,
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
    JOIN (SELECT scorecard_id, pass_id, precedence, started_at FROM ref('scorecard_scores')) AS card USING (scorecard_id)
    LEFT JOIN (
        SELECT recording_hash, run, actions, ending, is_recorded, coalesce(stalled_level - 1, levels_completed) AS levels
        FROM ref('runs')
    ) USING (recording_hash, run)
    WHERE own.is_replaced IS NOT TRUE
),

passes AS (
    SELECT
        side,
        pass_id,
        game_id,
        coalesce(game_of(game_id), play) AS game,
        started_at,
        version_rank,
        max(score) AS score,
        max(played_score) AS played_score,
        max(score_ceiling) AS score_ceiling,
        max(levels) AS levels,
        bool_and(coalesce(ending = 'empty', false)) AS is_empty,
        coalesce(bool_or(is_interrupted), false) AS is_interrupted,
        count(*) FILTER (is_unrecorded) AS unrecorded_runs,
        first(
            {scorecard_id: scorecard_id, recording_hash: recording_hash, run: run, is_best: is_best AND is_unknown IS NOT TRUE}
            ORDER BY is_best DESC, score DESC, scorecard_id
        ) AS best
    FROM plays
    GROUP BY ALL
    HAVING bool_or(counts_here)
),

-- A game counts once, by the newest version that was played.
counted AS (
    SELECT
        passes.* EXCLUDE (best),
        best.scorecard_id,
        if(best.is_best, best.recording_hash, NULL) AS recording_hash,
        if(best.is_best, best.run, NULL) AS run,
        baseline_hash,
        games.levels AS all_levels
    FROM passes
    LEFT JOIN ref('games') USING (game_id)
    QUALIFY passes.version_rank IS NOT DISTINCT FROM min(passes.version_rank) OVER (PARTITION BY side, passes.game)
)

SELECT
    counted.*,
    -- Pass n is the nth play of each game, whichever scorecards hold them.
    row_number() OVER (PARTITION BY side, game ORDER BY started_at NULLS FIRST, length(pass_id), pass_id, game_id) AS pass,
    1 / passes / games AS weight
FROM counted
JOIN (SELECT side, game, count(*) AS passes, count(*) OVER (PARTITION BY side) AS games FROM counted GROUP BY side, game)
    USING (side, game)
