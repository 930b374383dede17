-- An attempt lasts from one RESET to the next. This decides which of them begin a run.
WITH cards AS (
    SELECT session, count(*) AS card_runs, sum(resets) AS card_resets FROM card_runs GROUP BY session
),

heads AS (
    SELECT
        recording_hash,
        attempt,
        guid,
        is_opening,
        action IS NOT DISTINCT FROM 'RESET' AS is_reset,
        coalesce(by_guid.session, recording_hash) AS session,
        levels_completed < levels_before AND state_before <> 'WIN' AS proves_full_resets,
        is_at_level_start AND levels_completed > 0 AND NOT is_opening AS proves_level_only,
        is_from_local_engine,
        CASE
            WHEN is_opening OR full_reset OR levels_completed < levels_before THEN 'full'
            WHEN has_reset_flags THEN 'level'
            WHEN state_before = 'WIN' THEN 'full'
            WHEN NOT is_at_level_start OR levels_completed > 0 THEN 'level'
            ELSE 'ambiguous'
        END AS kind
    FROM (FROM in_lines WHERE line = attempt)
    JOIN files USING (recording_hash)
    LEFT JOIN cards AS by_guid ON by_guid.session = game_of(game_id) || '/' || guid
    WHERE is_counted AND has_outcomes
),

judged AS (
    SELECT
        heads.*,
        CASE
            WHEN card_resets IS NOT NULL THEN card_resets >= count_if(kind <> 'full') OVER session
            WHEN card_runs IS NOT NULL THEN card_runs <= count_if(kind = 'full') OVER session
            WHEN getvariable('resets') = 'level-only' THEN true
            WHEN is_from_local_engine AND NOT bool_or(proves_full_resets) OVER session THEN true
        END AS is_known_level_only,
        coalesce(is_known_level_only, bool_or(proves_level_only) OVER session) AS is_level_only
    FROM heads
    LEFT JOIN cards USING (session)
    WINDOW session AS (PARTITION BY recording_hash, session)
),

started AS (
    SELECT
        *,
        kind = 'full' OR (kind = 'ambiguous' AND NOT is_level_only) AS starts_run,
        max(attempt) FILTER (starts_run) OVER (PARTITION BY recording_hash, guid ORDER BY attempt) AS first_line
    FROM judged
)

SELECT
    recording_hash,
    attempt,
    guid,
    session,
    dense_rank() OVER (PARTITION BY recording_hash ORDER BY first_line) AS run,
    is_reset AND starts_run AS is_full_reset,
    is_reset AND NOT starts_run AS is_level_reset,
    kind = 'ambiguous' AND is_known_level_only IS NULL AS is_guess
FROM started
