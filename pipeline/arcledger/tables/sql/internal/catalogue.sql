-- One row is a game id in a published release.
SELECT
    *,
    hash_of_baseline(baseline_actions) AS baseline_hash,
    release = max(release) OVER () AS is_newest_release,
    baseline_actions <> arg_max(baseline_actions, release) OVER (PARTITION BY game_id) AS is_superseded
FROM ref('in_catalogue')
