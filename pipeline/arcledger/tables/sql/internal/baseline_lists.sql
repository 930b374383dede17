-- One row is a list that was ever known, numbered within its game from the oldest.
WITH unpublished AS (
    SELECT game_id, baseline_hash, any_value(baseline_actions) AS baseline_actions, min(revision) AS revision
    FROM ref('metadata')
    ANTI JOIN ref('catalogue') USING (game_id, baseline_hash)
    WHERE baseline_hash IS NOT NULL
    GROUP BY game_id, baseline_hash
),

known AS (
    SELECT game_id, baseline_hash, release, baseline_actions, since, 0 AS revision FROM ref('catalogue')
    UNION ALL
    -- `date_downloaded` cannot order the revisions of one game id, so they follow the order of their pulls.
    SELECT game_id, baseline_hash, 'local', unpublished.baseline_actions, since, revision
    FROM unpublished
    JOIN ref('game_ids') USING (game_id)
)

SELECT
    *,
    game_of(game_id) AS game,
    row_number() OVER (PARTITION BY game_of(game_id) ORDER BY since NULLS FIRST, revision, game_id) AS number
FROM known
