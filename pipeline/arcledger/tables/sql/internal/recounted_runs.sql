WITH stretches AS (
    SELECT
        recording_hash,
        attempt,
        level,
        count_if(NOT is_ignored) AS played,
        count_if(NOT is_ignored AND action = 'ACTION7') AS undos,
        count_if(NOT is_ignored AND state = 'GAME_OVER') AS game_overs,
        min(line) AS first_line,
        max(line) AS last_line,
        min(timestamp) AS started_at,
        max(levels_completed) AS levels_completed,
        arg_max(state, line) AS state
    FROM in_lines
    GROUP BY recording_hash, attempt, level
),

levels AS (
    SELECT
        recording_hash,
        run,
        guid,
        session,
        level,
        sum(played - (first_line = attempt AND is_full_reset)::INT)::INT AS actions,
        count_if(first_line = attempt AND is_level_reset) AS resets,
        coalesce(sum(undos), 0)::INT AS undos,
        sum(game_overs) AS game_overs,
        min(first_line) AS first_line,
        max(last_line) AS last_line,
        min(started_at) AS started_at,
        max(levels_completed) AS levels_completed,
        arg_max(state, last_line) AS state
    FROM stretches
    JOIN attempts USING (recording_hash, attempt)
    GROUP BY recording_hash, run, guid, session, level
)

SELECT
    recording_hash,
    run,
    guid,
    session,
    arg_max(state, last_line) AS state,
    max(levels_completed) AS levels_completed,
    sum(actions)::INT AS actions,
    sum(resets)::INT AS resets,
    sum(game_overs)::INT AS game_overs,
    list(levels.actions ORDER BY level) AS level_actions,
    list(undos ORDER BY level) AS level_undos,
    list(first_line ORDER BY level) AS level_lines,
    min(started_at) AS started_at
FROM levels
GROUP BY recording_hash, run, guid, session
