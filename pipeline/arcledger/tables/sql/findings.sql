WITH superseded AS (
    SELECT source, path, line, 'version-superseded' AS code,
        played.game_id || ' is an old version, expected the current ' || newest.game_id AS message
    FROM files
    JOIN games AS played USING (game_id)
    JOIN games AS newest ON newest.game = played.game AND newest.is_current
    WHERE is_counted AND NOT played.is_current
),

copies AS (
    SELECT source, path, line, 'duplicate' AS code, coalesce(
        'the file repeats ' || copy_of || ', expected it once',
        'a session is also in ' || shares_session_with || ', expected it once; it is counted twice, as the rest differs'
    ) AS message
    FROM files
    WHERE message IS NOT NULL
),

guesses AS (
    SELECT source, path, attempt AS line, 'reset-ambiguous' AS code, concat(
        'RESET follows RESET on level one, expected a flag or card that says which kind; taken as a ',
        CASE WHEN is_full_reset THEN 'full reset' ELSE 'level reset, like others in the file' END
    ) AS message
    FROM attempts
    JOIN files USING (recording_hash)
    WHERE is_guess AND is_counted
),

problems AS (
    SELECT source, path, line, code, message, occurrences FROM file_problems
    UNION ALL BY NAME FROM superseded
    UNION ALL BY NAME FROM copies
    UNION ALL BY NAME FROM guesses
    UNION ALL BY NAME FROM metadata_problems
    UNION ALL BY NAME FROM card_problems
),

once_per_code AS (
    SELECT source, path, code, line, message, sum(coalesce(occurrences, 1)) OVER same_code AS occurrences
    FROM problems
    WINDOW same_code AS (PARTITION BY source, path, code)
    QUALIFY row_number() OVER (same_code ORDER BY line, message) = 1
)

SELECT
    path,
    line,
    code,
    severity,
    concat(message, CASE WHEN occurrences > 1 THEN ' (' || occurrences || ' times in the file)' END) AS message,
    fix,
    occurrences::INT AS occurrences,
    source
FROM once_per_code
JOIN in_codes USING (code)
