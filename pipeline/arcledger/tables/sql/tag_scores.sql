-- One row is a tag on a scorecard.
WITH furthest_runs AS (
    SELECT plays.scorecard_id, plays.game_id, if(is_pass_unknown, NULL, runs.score) AS score, scored_levels, level_actions, is_on_trust
    FROM ref('scorecard_plays') AS plays
    LEFT JOIN ref('runs') USING (recording_hash, run)
    QUALIFY row_number() OVER (
        PARTITION BY plays.scorecard_id, plays.game_id
        ORDER BY plays.score IS NULL OR runs.score IS NULL, levels_completed DESC, card_position, started_at, path, run
    ) = 1
),

-- A game with no scored run keeps its levels, which score 0.
tagged AS (
    SELECT
        scorecard_id,
        game_id,
        score,
        levels,
        is_on_trust,
        CASE WHEN score IS NOT NULL THEN scored_levels END AS completed,
        list_sum(level_actions[:levels]) AS actions,
        [
            {
                weight: level_weight(getvariable('rules'), level),
                score: coalesce(level_score(
                    getvariable('rules'), baseline_actions[level], level_actions[level], level <= coalesce(completed, 0)
                ), 0)
            }
            FOR level IN generate_series(1, levels)
        ] AS pool,
        unnest(list_distinct(tags)) AS tag
    FROM furthest_runs
    JOIN ref('games') USING (game_id)
    WHERE levels > 0
),

pools AS (
    SELECT
        scorecard_id,
        tag,
        getvariable('rules') AS rules,
        getvariable('budget')::DOUBLE AS budget,
        count(*) AS games,
        count(*) - count(score) AS unscored_games,
        sum(levels) AS levels,
        coalesce(sum(completed), 0) AS levels_completed,
        coalesce(sum(actions), 0) AS actions,
        count(*) FILTER (is_on_trust AND actions > 0) AS unrecorded_runs,
        flatten(list(pool ORDER BY game_id)) AS pool
    FROM tagged
    GROUP BY scorecard_id, tag
)

SELECT * EXCLUDE (pool), CASE WHEN unscored_games < games THEN pooled_score(pool) END AS score FROM pools
