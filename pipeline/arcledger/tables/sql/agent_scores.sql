-- One row is an agent.
WITH game_sets AS (
    SELECT agent, game_set_of(list(game_id)) AS game_set
    FROM ref('agent_game_scores')
    GROUP BY agent
),

spread AS (
    SELECT
        agent,
        rules,
        budget,
        min(family) AS family,
        max(started_at) AS started_at,
        coalesce(last(is_local_time ORDER BY started_at NULLS FIRST, scorecard_id), false) AS is_local_time,
        CASE WHEN count(DISTINCT commit) = 1 THEN min(commit) END AS commit,
        count(score) FILTER (counts) AS scorecards,
        string_agg(DISTINCT note, ' | ' ORDER BY note) AS note,
        sum(unscored_recordings) AS unscored_recordings,
        sum(unrecorded_runs) AS unrecorded_runs,
        CASE WHEN NOT bool_and(is_finished) THEN false WHEN count(is_finished) = count(*) THEN true END AS is_finished,
        bool_or(is_dirty) AS is_dirty
    FROM ref('scorecard_scores')
    -- A scorecard of nothing but superseded versions has no part in the agent's score.
    LEFT JOIN (SELECT DISTINCT scorecard_id, true AS counts FROM ref('side_passes')) USING (scorecard_id)
    WHERE NOT is_pick
    GROUP BY agent, rules, budget
),

whole_passes AS (
    SELECT side AS agent, pass, sum(passes.score ORDER BY game) / count(*) AS score
    FROM ref('side_passes') AS passes
    JOIN ref('side_totals') AS totals USING (side)
    WHERE pass <= totals.passes AND game_id IS NOT NULL
    GROUP BY side, pass
),

over_passes AS (
    SELECT agent, stddev_samp(score ORDER BY pass) AS stddev_score, min(score) AS min_score, max(score) AS max_score
    FROM whole_passes
    GROUP BY agent
),

cut_short AS (
    SELECT side AS agent, count_if(is_interrupted) AS interrupted_plays, count_if(is_empty) AS empty_games
    FROM ref('side_passes')
    GROUP BY side
),

replaced AS (
    SELECT side AS agent, count(DISTINCT play) AS replaced_plays
    FROM ref('sides')
    JOIN ref('scorecard_plays') USING (scorecard_id)
    WHERE is_replaced
    GROUP BY side
),

usage AS (
    SELECT
        agent,
        sum(seconds ORDER BY recording_hash, run) AS seconds,
        sum(total_tokens) AS total_tokens,
        bool_or(has_only_output_tokens) AS has_only_output_tokens,
        sum(cost_usd ORDER BY recording_hash, run) AS cost_usd,
        count_if(actions > 0 AND total_tokens IS NULL) AS unmetered_runs
    FROM (
        SELECT DISTINCT side AS agent, recording_hash, run FROM ref('sides') JOIN ref('scorecard_plays') USING (scorecard_id)
    )
    JOIN ref('scored_runs') USING (recording_hash, run)
    GROUP BY agent
)

SELECT
    spread.*,
    games,
    score AS mean_score,
    score_ceiling,
    played_score,
    low,
    high,
    mean_levels,
    is_leader,
    latest_score,
    passes,
    stddev_score,
    min_score,
    max_score,
    interrupted_plays,
    empty_games,
    coalesce(replaced_plays, 0) AS replaced_plays,
    passes = most_passes AS has_same_games,
    best_of_n_score,
    game_set,
    seconds,
    total_tokens,
    coalesce(has_only_output_tokens, false) AS has_only_output_tokens,
    cost_usd,
    coalesce(unmetered_runs, 0) AS unmetered_runs
FROM spread
JOIN ref('side_totals') ON side = agent
JOIN game_sets USING (agent)
LEFT JOIN over_passes USING (agent)
LEFT JOIN cut_short USING (agent)
LEFT JOIN replaced USING (agent)
LEFT JOIN usage USING (agent)
LEFT JOIN ref('leaders') USING (agent)
