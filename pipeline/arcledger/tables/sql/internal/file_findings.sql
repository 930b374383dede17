-- One row is a problem of a recording against its game's metadata, or with a RESET that had to be guessed at.
SELECT
    source,
    path,
    line,
    CASE
        WHEN games.game_id IS NULL THEN 'version-unknown'
        WHEN baseline_hash IS NULL THEN 'baseline-missing'
        WHEN coalesce(level_count <> levels, most_levels > levels) AND is_used THEN 'level-count-mismatch'
    END AS code,
    CASE
        WHEN f.game_id IS NULL THEN 'neither the content nor the name gives a game id, expected one in either'
        WHEN games.game_id IS NULL THEN f.game_id || ' is in no metadata and no published release, expected a known game id'
        WHEN baseline_hash IS NULL
            THEN f.game_id || ' has no baseline under `' || getvariable('baselines') || '`, expected one count a level'
        ELSE concat(
            'the game has ', coalesce(level_count::TEXT, 'at least ' || most_levels), ' levels, expected ', levels,
            ' as in baseline ', baseline_hash, ' of ', f.game_id, '; ',
            CASE WHEN most_levels > levels THEN 'a play that completes more has no score'
            ELSE 'it is scored over the baseline''s levels, as it is officially' END
        )
    END AS message,
    -- The fault is the metadata's.
    CASE WHEN code = 'level-count-mismatch' THEN 'warning' END AS severity
FROM ref('in_files') AS f
LEFT JOIN ref('games') ON games.game_id = f.game_id
WHERE steps > 0 AND part_of IS NULL AND (copy_of IS NULL OR f.game_id IS NOT NULL) AND code IS NOT NULL

UNION ALL BY NAME

SELECT source, path, line, 'version-superseded' AS code,
    played.game_id || ' is an old version, expected the current ' || newest.game_id AS message
FROM ref('in_files')
JOIN ref('games') AS played USING (game_id)
JOIN ref('games') AS newest ON newest.game = played.game AND newest.is_current
WHERE is_used AND played.is_superseded

UNION ALL BY NAME

SELECT source, path, attempt AS line, 'reset-ambiguous' AS code, concat(
    'a RESET comes at the start of level one, expected a flag or card that says which kind; taken as a ',
    CASE WHEN is_full_reset THEN 'full reset' ELSE 'level reset, like others in the file' END
) AS message
FROM ref('attempts')
WHERE is_guess

UNION ALL BY NAME

SELECT source, path, doubt_line AS line, 'reset-ambiguous' AS code, concat(
    'a RESET comes at the start of a level, and a list of actions cannot say whether it began a run; it scores ',
    coalesce(round(list_max([run_score(rules, baseline_actions, run, len(run)) FOR run IN default_runs]), 3)::TEXT, 'nothing'),
    ' if it did, as is assumed, and ',
    coalesce(round(list_max([run_score(rules, baseline_actions, run, len(run)) FOR run IN level_only_runs]), 3)::TEXT, 'nothing'),
    ' with `resets` set to level-only'
) AS message
FROM (SELECT *, getvariable('rules') AS rules FROM ref('in_verified') WHERE doubt_line IS NOT NULL)
JOIN ref('in_files') USING (source, path)
LEFT JOIN ref('games') USING (game_id)
