-- One row is a sound `metadata.json`, as it was pulled.
SELECT
    *,
    file + 1 AS revision,
    hash_of_baseline(baseline_actions) AS baseline_hash,
    -- A server that withholds baselines does not take back the ones it gave.
    (is_present OR is_api) AND row_number() OVER (
        PARTITION BY source, path, game_id ORDER BY is_api AND len(baseline_actions) = 0, file DESC
    ) = 1 AS is_latest
FROM ref('in_metadata')
