-- One row is an agent, over its scorecards.
WITH best_games AS (
    SELECT cards.agent, game_id, max(game_scores.score) AS score, count(*) AS scorecards
    FROM ref('game_scores')
    JOIN ref('scorecard_scores') AS cards USING (scorecard_id)
    WHERE game_scores.score IS NOT NULL
    GROUP BY cards.agent, game_id
),

best AS (
    SELECT
        agent,
        count(*) AS games,
        avg(score ORDER BY game_id) AS best_of_n_score,
        min(scorecards) AS fewest_plays,
        -- Each game id with its share of the scorecards, since a mean over uneven ones weighs the games unevenly.
        left(sha256(string_agg(game_id || ' ' || share, ',' ORDER BY game_id)), 12) AS game_set
    FROM (SELECT *, round(scorecards / max(scorecards) OVER (PARTITION BY agent), 6) AS share FROM best_games)
    GROUP BY agent
),

spread AS (
    SELECT
        agent,
        rules,
        budget,
        count(score) AS scorecards,
        avg(score ORDER BY scorecard_id) AS mean_score,
        stddev_samp(score ORDER BY scorecard_id) AS stddev_score,
        min(score) AS min_score,
        max(score) AS max_score,
        sum(unscored_recordings) AS unscored_recordings,
        sum(unrecorded_runs) AS unrecorded_runs
    FROM ref('scorecard_scores')
    GROUP BY agent, rules, budget
),

usage AS (
    SELECT
        cards.agent,
        sum(seconds ORDER BY recording_hash, run) AS seconds,
        sum(total_tokens) AS total_tokens,
        sum(cost_usd ORDER BY recording_hash, run) AS cost_usd,
        count_if(actions > 0 AND total_tokens IS NULL) AS unmetered_runs
    FROM ref('runs')
    JOIN ref('scorecard_scores') AS cards USING (scorecard_id)
    GROUP BY cards.agent
)

SELECT
    spread.*,
    coalesce(games, 0) AS games,
    fewest_plays = scorecards AS has_same_games,
    -- Over other games than a scorecard's own, it could come out below the best of them.
    CASE WHEN has_same_games THEN best_of_n_score END AS best_of_n_score,
    game_set,
    seconds,
    total_tokens,
    cost_usd,
    coalesce(unmetered_runs, 0) AS unmetered_runs
FROM spread
LEFT JOIN best USING (agent)
LEFT JOIN usage USING (agent)
