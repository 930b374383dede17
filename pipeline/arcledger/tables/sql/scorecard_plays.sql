-- One row is a run on a scorecard, or a play there that has no run.
WITH placed AS (
    SELECT
        scorecard_id,
        play_key AS play,
        -- Some writers name a file after its game alone.
        coalesce(runs.game_id, named.game_id, newest.game_id, entries.game_id) AS game_id,
        recording_hash,
        run,
        is_home,
        is_pass_unknown,
        CASE WHEN NOT is_disputed THEN score_floor END AS score,
        is_cut_short AND is_of_a_won_play IS NOT TRUE AS is_interrupted,
        is_retried AND is_of_a_won_play IS NOT TRUE AS is_replaced,
        CASE
            WHEN is_open OR runs.score_ceiling IS NULL THEN 100
            WHEN is_interrupted THEN greatest(runs.score_ceiling, coalesce(best_finish, if(runs.score IS NULL, 100, 0)))
            ELSE runs.score_ceiling
        END AS score_ceiling,
        CASE WHEN NOT is_disputed THEN coalesce(played_score, score_floor) END AS played_score,
        (is_recorded, levels_completed, actions) AS reach
    FROM ref('in_entries') AS entries
    LEFT JOIN ref('scored_runs') AS runs USING (play_key)
    LEFT JOIN ref('played_runs') USING (recording_hash, run)
    LEFT JOIN ref('games') AS named ON named.game_id = entries.game_id
    LEFT JOIN (FROM ref('games') WHERE is_current) AS newest ON newest.game = entries.game_id
)

SELECT
    * EXCLUDE (reach),
    -- Of equal runs the one that got further and played more says most about where the points went.
    score IS NOT NULL AND row_number() OVER (
        PARTITION BY scorecard_id, game_id ORDER BY score DESC NULLS LAST, reach DESC, recording_hash, run
    ) = 1 AS is_best
FROM placed
LEFT JOIN ref('versions') USING (game_id)
