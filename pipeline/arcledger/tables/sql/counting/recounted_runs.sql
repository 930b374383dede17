-- One row is a run, as its recording shows it.
SELECT
    source,
    path,
    recording_hash,
    run,
    steps_run,
    guid,
    play_key,
    card_key,
    arg_max(state, last_line) AS state,
    max(levels_completed) AS levels_completed,
    sum(actions)::INT AS actions,
    sum(resets)::INT AS resets,
    sum(game_overs)::INT AS game_overs,
    list(levels.actions ORDER BY level) AS level_actions,
    list(undos ORDER BY level) AS level_undos,
    list(first_line ORDER BY level) AS level_lines,
    flatten(list(generate_series(level, coalesce(gap_reach, 0)))) AS gap_levels,
    max(last_line) AS last_line,
    min(started_at) AS started_at,
    max(ended_at) AS ended_at,
    sum(total_tokens) AS total_tokens,
    sum(cost_usd ORDER BY level) AS cost_usd,
    any_value(final_thought) AS final_thought
FROM ref('recounted_levels') AS levels
GROUP BY ALL
