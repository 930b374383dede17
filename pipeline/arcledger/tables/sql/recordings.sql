-- One row is a recording file.
WITH verdicts AS (
    SELECT source, path, CASE WHEN bool_or(severity = 'error') THEN 'rejected' ELSE 'warning' END AS status
    FROM ref('findings')
    GROUP BY source, path
)

SELECT
    files.*,
    coalesce(status, 'valid') AS status,
    coalesce(played_game_id <> game_id, false) AS is_relabelled
FROM ref('in_files') AS files
LEFT JOIN verdicts USING (source, path)
WHERE NOT is_card
