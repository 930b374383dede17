WITH lists AS (
    SELECT
        source,
        path,
        line,
        game_id,
        metadata.baseline_actions AS actions,
        published_baseline,
        latest_baseline,
        coalesce(list_contains(superseded, baseline_hash), false) AS is_stale
    FROM metadata
    JOIN game_ids USING (game_id)
    WHERE is_latest AND baseline_hash IS NOT NULL
)

SELECT
    source,
    path,
    line,
    CASE WHEN is_stale THEN 'baseline-stale' ELSE 'baseline-conflict' END AS code,
    concat(game_id, ' has the baseline ', actions::TEXT, ', expected ', CASE
        WHEN is_stale THEN concat(published_baseline::TEXT, ' as published since')
        WHEN actions <> latest_baseline THEN concat(latest_baseline::TEXT, ' as in metadata pulled after it, which is used')
        ELSE concat(published_baseline::TEXT, ' as published')
    END) AS message
FROM lists
WHERE is_stale OR actions <> latest_baseline OR actions <> published_baseline
