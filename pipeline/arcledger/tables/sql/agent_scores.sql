WITH best_games AS (
    SELECT agent, game_id, max(score) AS score, count(*) AS scorecards
    FROM game_scores
    WHERE score IS NOT NULL
    GROUP BY agent, game_id
),

best AS (
    SELECT agent, count(*) AS games, avg(score ORDER BY game_id) AS best_of_n_score, min(scorecards) AS fewest_plays
    FROM best_games
    GROUP BY agent
),

spread AS (
    SELECT
        agent,
        rules,
        count(score) AS scorecards,
        avg(score ORDER BY scorecard_id) AS mean_score,
        stddev_samp(score ORDER BY scorecard_id) AS stddev_score,
        min(score) AS min_score,
        max(score) AS max_score,
        sum(unscored_recordings) AS unscored_recordings
    FROM scorecard_scores
    GROUP BY agent, rules
)

SELECT spread.*, coalesce(games, 0) AS games, best_of_n_score, fewest_plays = scorecards AS has_same_games
FROM spread
LEFT JOIN best USING (agent)
