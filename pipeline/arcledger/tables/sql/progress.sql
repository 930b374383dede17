-- One row is a completed level of a run, with the run's score and spending as they stood then.
WITH spent AS (
    SELECT
        recording_hash,
        run,
        level,
        epoch(ended_at - min(started_at) OVER so_far) AS seconds,
        sum(total_tokens) OVER so_far AS total_tokens,
        sum(cost_usd ORDER BY level) OVER so_far AS cost_usd
    FROM ref('recounted_levels')
    WINDOW so_far AS (PARTITION BY recording_hash, run ORDER BY level)
),

levels AS (
    SELECT *, unnest(generate_series(1, scored_levels)) AS level
    FROM ref('runs')
    WHERE score IS NOT NULL AND NOT is_human
)

SELECT
    recording_hash,
    run,
    agent,
    game_id,
    level,
    run_score(rules, baseline_actions, level_actions, level) AS score,
    list_sum(level_actions[:level]) AS actions,
    coalesce(spent.seconds, seconds_by_level[level]) AS seconds,
    -- A recording that states its usage anywhere had used none before that.
    coalesce(tokens_by_level[level], spent.total_tokens, if(is_recorded, levels.total_tokens * 0, NULL)) AS total_tokens,
    coalesce(spent.cost_usd, if(is_recorded, levels.cost_usd * 0, NULL)) AS cost_usd
FROM levels
LEFT JOIN spent USING (recording_hash, run, level)
