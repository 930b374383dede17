-- One row is a list that was published or came into force, numbered within its game from the oldest.
WITH downloads AS (
    SELECT
        *,
        -- Without a date, a list follows the downloads that were pulled before it.
        coalesce(date_downloaded, max(date_downloaded) OVER (PARTITION BY game_id ORDER BY revision)) AS place
    FROM ref('pulled_lists')
    WHERE NOT is_superseded
),

history AS (
    SELECT game_id, baseline_actions, release, since::TIMESTAMP AS since, 1 AS part FROM ref('catalogue')
    UNION ALL BY NAME
    SELECT
        game_id, baseline_actions, place, revision, 2 AS part,
        -- An edit leaves the file's date as it was, so it counts from its pull.
        CASE
            WHEN lag(revision) OVER in_order IS NULL OR date_downloaded > lag(place) OVER in_order THEN date_downloaded
            ELSE coalesce(pulled_at, date_downloaded)
        END AS since
    FROM downloads
    WINDOW in_order AS (PARTITION BY game_id ORDER BY place NULLS FIRST, revision)
    UNION ALL BY NAME
    -- A list comes back into force when the file that disputed it goes.
    SELECT game_id, latest_baseline AS baseline_actions, max(pulled_at) AS since, 3 AS part
    FROM ref('game_ids')
    JOIN downloads USING (game_id)
    GROUP BY ALL
),

changes AS (
    SELECT *, row_number() OVER in_order AS turn
    FROM history
    WINDOW in_order AS (PARTITION BY game_id ORDER BY part, release, place NULLS FIRST, revision)
    QUALIFY part = 1 OR baseline_actions IS DISTINCT FROM lag(baseline_actions) OVER in_order
),

published AS (SELECT game_id, baseline_actions, max(release) AS release FROM ref('catalogue') GROUP BY ALL)

SELECT
    game_id,
    game,
    hash_of_baseline(changes.baseline_actions) AS baseline_hash,
    changes.baseline_actions,
    coalesce(changes.release, published.release, 'local') AS release,
    since,
    row_number() OVER (PARTITION BY game ORDER BY version_rank DESC, turn) AS number
FROM changes
LEFT JOIN published USING (game_id, baseline_actions)
JOIN (SELECT game_id, game, version_rank FROM ref('games')) USING (game_id)
