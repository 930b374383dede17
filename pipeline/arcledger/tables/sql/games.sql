-- One row is a game id, published or pulled.
WITH ranked AS (
    SELECT
        *,
        row_number() OVER newest_first AS age,
        version_rank > first(version_rank) OVER newest_first AS is_superseded
    FROM ref('game_ids')
    JOIN ref('versions') USING (game_id)
    WINDOW newest_first AS (PARTITION BY game ORDER BY is_available DESC, version_rank, first_revision DESC, game_id DESC)
)

SELECT
    game_id,
    game,
    nullif(game_id[len(game) + 2:], '') AS version,
    title,
    tags,
    len(coalesce(baseline_actions, latest_baseline)) AS levels,
    hash_of_baseline(baseline_actions) AS baseline_hash,
    baseline_actions,
    age = 1 AS is_current,
    is_superseded,
    age AS version_rank,
    is_available,
    bool_or(is_newest_release) OVER (PARTITION BY game) AS is_public,
    hash_of_baseline(pulled_baseline) AS pulled_baseline_hash,
    coalesce(age = min(age) FILTER (first_revision IS NOT NULL) OVER (PARTITION BY game), false) AS is_newest_pulled
FROM ranked
