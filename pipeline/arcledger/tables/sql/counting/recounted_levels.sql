-- One row is a level that a recorded run played, over all of its attempts.
WITH stretches AS (
    SELECT
        s.*,
        source,
        path,
        run,
        steps_run,
        play_key,
        card_key,
        played + lost_actions - (first_line = attempt AND is_full_reset)::INT AS actions,
        first_line = attempt AND is_level_reset AS is_level_reset,
        attempt < max(attempt) OVER (PARTITION BY recording_hash, run, level) AS is_abandoned
    FROM ref('in_stretches') AS s
    JOIN ref('attempts') USING (recording_hash, attempt)
)

SELECT
    source,
    path,
    recording_hash,
    run,
    steps_run,
    guid,
    play_key,
    card_key,
    level,
    sum(actions)::INT AS actions,
    count_if(is_level_reset) AS resets,
    sum(undos)::INT AS undos,
    max(gap_reach) AS gap_reach,
    sum(game_overs) AS game_overs,
    CASE WHEN bool_or(has_boards) THEN sum(no_effect_actions) END AS no_effect_actions,
    CASE WHEN bool_or(has_boards) THEN sum(revisit_actions) END AS revisit_actions,
    sum(stretches.actions * is_abandoned::INT) AS abandoned_actions,
    sum(total_tokens) AS total_tokens,
    sum(cost_usd ORDER BY first_line) AS cost_usd,
    min(first_line) AS first_line,
    max(last_line) AS last_line,
    min(started_at) AS started_at,
    max(ended_at) AS ended_at,
    max(levels_completed) AS levels_completed,
    arg_max(state, last_line) AS state,
    any_value(final_thought) AS final_thought
FROM stretches
GROUP BY ALL
