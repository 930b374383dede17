-- One row is a tag on a scorecard.
WITH furthest_runs AS (
    SELECT recording_hash, run
    FROM ref('runs')
    WHERE score IS NOT NULL AND NOT is_human
    QUALIFY row_number() OVER (
        PARTITION BY scorecard_id, game_id ORDER BY levels_completed DESC, card_position, started_at, path, run
    ) = 1
),

pools AS (
    SELECT
        scorecard_id,
        tag,
        rules,
        budget,
        count(DISTINCT game_id) AS games,
        count(*) AS levels,
        count_if(is_completed) AS levels_completed,
        sum(actions) AS actions,
        count(DISTINCT game_id) FILTER (NOT is_recorded AND actions > 0) AS unrecorded_runs,
        list({weight: weight, score: score} ORDER BY game_id, level) AS pool
    FROM ref('run_levels')
    SEMI JOIN furthest_runs USING (recording_hash, run)
    JOIN (SELECT game_id, unnest(list_distinct(tags)) AS tag FROM ref('games')) USING (game_id)
    GROUP BY scorecard_id, tag, rules, budget
)

SELECT * EXCLUDE (pool), pooled_score(pool) AS score FROM pools
