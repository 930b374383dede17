-- Each file, and whether it is counted: not if it has a blocking error, or is a copy of another.
WITH usable AS (
    SELECT *, first_value(path) OVER same_bytes AS original, row_number() OVER same_bytes > 1 AS is_copy
    FROM in_files
    ANTI JOIN (FROM file_problems WHERE is_blocking) USING (source, path)
    WINDOW same_bytes AS (PARTITION BY recording_hash ORDER BY is_human DESC, source, path)
),

-- One session saved twice differs in its bytes: with and without frames, by client and server, or half finished.
rivals AS (
    SELECT
        recording_hash,
        first_value(path) OVER fullest AS original,
        row_number() OVER fullest > 1 AND coalesce(
            started_at <= first_value(ended_at) OVER fullest AND ended_at >= first_value(started_at) OVER fullest, true
        ) AS is_covered
    FROM usable
    JOIN sessions USING (recording_hash)
    WHERE NOT is_copy
    WINDOW fullest AS (
        PARTITION BY game_id, guid ORDER BY is_human DESC, has_lost_actions, steps DESC, has_frames DESC, source, path
    )
),

covered AS (
    SELECT recording_hash, min(original) FILTER (is_covered) AS original, bool_and(is_covered) AS is_wholly_covered
    FROM rivals
    GROUP BY recording_hash
)

SELECT
    f.*,
    CASE WHEN is_wholly_covered THEN covered.original WHEN is_copy THEN usable.original END AS copy_of,
    CASE WHEN copy_of IS NULL THEN covered.original END AS shares_session_with,
    coalesce(NOT is_copy, false) AS is_usable,
    usable.path IS NOT NULL AND copy_of IS NULL AS is_counted
FROM in_files AS f
LEFT JOIN usable USING (source, path)
LEFT JOIN covered ON covered.recording_hash = usable.recording_hash
