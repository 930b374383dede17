-- One row is a baseline in pulled metadata that is stale, disputed or only remembered.
WITH revised AS (
    -- The ledger saw the file go from one list to another, which is how a revision arrives.
    SELECT game_id, list(DISTINCT baseline_hash) AS hashes
    FROM ref('pulled_lists')
    GROUP BY source, path, game_id
    HAVING count(DISTINCT baseline_hash) > 1
),

lists AS (
    SELECT
        source,
        path,
        line,
        game_id,
        own.baseline_actions AS actions,
        published_baseline,
        latest_baseline,
        is_superseded,
        is_latest,
        revision,
        date_downloaded < max(date_downloaded) FILTER (actions = latest_baseline) OVER (PARTITION BY game_id) AS is_older,
        is_superseded OR (actions <> latest_baseline AND (is_older OR EXISTS (
            FROM revised
            WHERE revised.game_id = own.game_id AND list_has_all(hashes, [own.baseline_hash, hash_of_baseline(latest_baseline)])
        ))) AS is_stale,
        EXISTS (FROM revised WHERE revised.game_id = own.game_id AND list_contains(hashes, own.baseline_hash))
            AS is_of_a_revision,
        own.baseline_actions = game_ids.baseline_actions AS is_used
    FROM ref('pulled_lists') AS own
    JOIN ref('game_ids') USING (game_id)
)

SELECT
    source,
    path,
    line,
    CASE WHEN is_stale THEN 'baseline-stale' ELSE 'baseline-conflict' END AS code,
    concat(game_id, ' has the baseline ', actions::TEXT, ', expected ', CASE
        WHEN actions = latest_baseline THEN concat(published_baseline::TEXT, ' as published')
        WHEN is_superseded AND latest_baseline = published_baseline THEN concat(latest_baseline::TEXT, ' as published since')
        WHEN is_older OR is_superseded THEN concat(latest_baseline::TEXT, ' as in a later download')
        ELSE concat(latest_baseline::TEXT, ' as in metadata pulled after it, which is used')
    END) AS message
FROM lists
WHERE is_latest AND (is_stale OR actions <> latest_baseline OR (actions <> published_baseline AND NOT is_of_a_revision))

UNION ALL BY NAME

(
    SELECT DISTINCT ON (game_id) source, path, line, 'baseline-remembered' AS code,
        concat(game_id, ' is scored against ', actions::TEXT, ', expected this file to hold it still') AS message
    FROM (FROM lists QUALIFY NOT bool_or(is_latest) OVER (PARTITION BY game_id))
    SEMI JOIN ref('runs') USING (game_id)
    WHERE is_used AND actions IS DISTINCT FROM published_baseline
    ORDER BY game_id, revision DESC
)
