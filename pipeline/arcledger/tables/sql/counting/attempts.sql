-- One row is an attempt, which lasts from one RESET to the next. This decides which of them begin a run.
WITH heads AS (
    SELECT
        p.source,
        p.path,
        s.recording_hash,
        attempt,
        s.guid,
        is_reset,
        is_opening,
        play_key,
        card_key,
        levels_after < levels_before AND state_before <> 'WIN' AS proves_full_resets,
        is_at_level_start AND levels_after > 0 AND NOT is_opening AS proves_level_only,
        shows_full_resets,
        card_runs,
        card_resets,
        CASE
            WHEN is_opening AND NOT (is_reset AND omits_opening_reset AND NOT has_lost_actions) THEN 'full'
            -- The server ignores such a RESET, and the client records its previous answer again, flag and all.
            WHEN is_competition AND is_at_level_start AND state_before <> 'WIN' THEN 'level'
            WHEN full_reset OR levels_after < levels_before THEN 'full'
            WHEN has_reset_flags THEN 'level'
            WHEN state_before = 'WIN' THEN 'full'
            WHEN NOT is_at_level_start OR levels_after > 0 THEN 'level'
            ELSE 'ambiguous'
        END AS kind
    FROM ref('in_stretches') AS s
    JOIN ref('counted_plays') AS p ON p.recording_hash = s.recording_hash AND p.guid IS NOT DISTINCT FROM s.guid
    WHERE first_line = attempt AND has_outcomes
),

judged AS (
    SELECT
        heads.*,
        CASE
            WHEN card_resets IS NOT NULL THEN card_resets >= count_if(kind <> 'full') OVER play
            WHEN card_runs IS NOT NULL THEN card_runs <= count_if(kind = 'full' OR is_opening) OVER play
            WHEN getvariable('resets') = 'level-only' THEN true
            WHEN shows_full_resets AND NOT bool_or(proves_full_resets) OVER play THEN true
        END AS is_known_level_only,
        coalesce(is_known_level_only, bool_or(proves_level_only) OVER play) AS is_level_only
    FROM heads
    WINDOW play AS (PARTITION BY source, path, card_key)
),

started AS (
    SELECT
        *,
        kind = 'full' OR (kind = 'ambiguous' AND NOT is_level_only) AS is_full,
        max(attempt) FILTER (is_full OR is_opening) OVER (PARTITION BY source, path, guid ORDER BY attempt) AS first_line
    FROM judged
)

SELECT
    source,
    path,
    recording_hash,
    attempt,
    guid,
    play_key,
    card_key,
    -- Two plays can leave the same bytes. The second one's runs are numbered on, and its steps stand under the first.
    dense_rank() OVER (PARTITION BY recording_hash ORDER BY source, path, first_line) AS run,
    CASE WHEN guid IS NULL THEN dense_rank() OVER (PARTITION BY source, path ORDER BY first_line) ELSE run END AS steps_run,
    is_reset AND is_full AS is_full_reset,
    is_reset AND NOT is_full AS is_level_reset,
    kind = 'ambiguous' AND is_known_level_only IS NULL AS is_guess
FROM started
