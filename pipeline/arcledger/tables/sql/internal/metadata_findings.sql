-- One row is a baseline in pulled metadata that is stale, disputed or only remembered.
WITH revised AS (
    -- The ledger saw the file go from one list to another, which is how a revision arrives.
    SELECT source, path, game_id, list(DISTINCT baseline_hash) AS hashes
    FROM ref('metadata')
    GROUP BY source, path, game_id
    HAVING count(DISTINCT baseline_hash) > 1
),

lists AS (
    SELECT
        source,
        path,
        line,
        game_id,
        metadata.baseline_actions AS actions,
        published_baseline,
        latest_baseline,
        coalesce(list_contains(superseded, baseline_hash), false) AS is_superseded,
        is_superseded OR (actions <> latest_baseline AND EXISTS (
            FROM revised WHERE revised.game_id = metadata.game_id AND list_has_all(
                hashes, [metadata.baseline_hash, hash_of_baseline(latest_baseline)]
            )
        )) AS is_stale,
        EXISTS (
            FROM revised WHERE revised.game_id = metadata.game_id AND list_contains(hashes, metadata.baseline_hash)
        ) AS is_of_a_revision
    FROM ref('metadata')
    JOIN ref('game_ids') USING (game_id)
    WHERE is_latest AND baseline_hash IS NOT NULL
)

SELECT
    source,
    path,
    line,
    CASE WHEN is_stale THEN 'baseline-stale' ELSE 'baseline-conflict' END AS code,
    concat(game_id, ' has the baseline ', actions::TEXT, ', expected ', CASE
        WHEN is_superseded THEN concat(published_baseline::TEXT, ' as published since')
        WHEN actions <> latest_baseline THEN concat(latest_baseline::TEXT, ' as in metadata pulled after it, which is used')
        ELSE concat(published_baseline::TEXT, ' as published')
    END) AS message
FROM lists
WHERE is_stale OR actions <> latest_baseline OR (actions <> published_baseline AND NOT is_of_a_revision)

UNION ALL BY NAME

(
    SELECT DISTINCT ON (game_id) source, path, line, 'baseline-remembered' AS code,
        concat(game_id, ' is scored against ', metadata.baseline_actions::TEXT, ', expected this file to hold it still') AS message
    FROM ref('metadata')
    JOIN ref('game_ids') USING (game_id, baseline_actions)
    SEMI JOIN ref('runs') USING (game_id)
    WHERE NOT is_available AND NOT is_from_card
    ORDER BY game_id, revision DESC
)
