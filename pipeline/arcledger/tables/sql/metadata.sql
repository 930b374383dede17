SELECT
    *,
    position + 1 AS revision,
    hash_of_baseline(baseline_actions) AS baseline_hash,
    -- A server that withholds baselines does not take back the ones it gave.
    row_number() OVER (
        PARTITION BY source, path, game_id ORDER BY is_api AND len(baseline_actions) = 0, position DESC
    ) = 1 AS is_latest
FROM in_metadata
