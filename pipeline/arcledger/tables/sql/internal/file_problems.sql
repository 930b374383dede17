-- The problems that decide whether a file is used: its own, and those against its game's metadata.
WITH recordings_read AS (
    SELECT source, path, line, f.game_id, level_count, most_levels, games.levels, games.baseline_hash,
        games.game_id IS NOT NULL AS is_known
    FROM in_files AS f
    LEFT JOIN games USING (game_id)
    WHERE steps > 0
),

against_metadata AS (
    SELECT
        source,
        path,
        line,
        CASE
            WHEN NOT is_known THEN 'version-unknown'
            WHEN baseline_hash IS NULL THEN 'baseline-missing'
            WHEN coalesce(level_count <> levels, most_levels > levels) THEN 'level-count-mismatch'
        END AS code,
        CASE
            WHEN game_id IS NULL THEN 'neither the content nor the name gives a game id, expected one in either'
            WHEN NOT is_known THEN game_id || ' is in no metadata and no published release, expected a known game id'
            WHEN baseline_hash IS NULL
                THEN game_id || ' has no baseline under `' || getvariable('baselines') || '`, expected one count a level'
            ELSE concat(
                'the game has ', coalesce(level_count::TEXT, 'at least ' || most_levels), ' levels, expected ', levels,
                ' as in baseline ', baseline_hash, ' of ', game_id
            )
        END AS message,
        1 AS occurrences
    FROM recordings_read
    WHERE code IS NOT NULL
)

SELECT *, severity = 'error' AND code NOT IN ('version-unknown', 'baseline-missing') AS is_blocking
FROM (FROM in_problems UNION ALL BY NAME FROM against_metadata)
JOIN in_codes USING (code)
