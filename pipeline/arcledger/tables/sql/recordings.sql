WITH verdicts AS (
    SELECT source, path, CASE WHEN bool_or(severity = 'error') THEN 'rejected' ELSE 'warning' END AS status
    FROM findings
    GROUP BY source, path
)

SELECT
    placed_files.*,
    coalesce(status, 'valid') AS status,
    coalesce(played_game_id <> game_id, false) AS is_relabelled
FROM placed_files
LEFT JOIN verdicts USING (source, path)
WHERE NOT is_card
