-- One row is a list as it was pulled. Of two for one game id, that with the higher `newness` is the newer.
WITH lists AS (
    SELECT
        *,
        EXISTS (
            FROM ref('catalogue') AS published
            WHERE is_superseded AND (published.game_id, published.baseline_hash) = (pulled.game_id, pulled.baseline_hash)
        ) AS is_superseded,
        bool_or(is_latest) OVER (PARTITION BY game_id, baseline_hash) AS is_there
    FROM ref('metadata') AS pulled
    WHERE baseline_hash IS NOT NULL
)

SELECT
    *,
    -- A list without a date is level with the latest download.
    {
        is_standing: NOT is_superseded,
        downloaded_at: coalesce(date_downloaded, max(date_downloaded) OVER (PARTITION BY game_id, is_superseded)),
        is_there: is_there,
        revision: revision
    } AS newness
FROM lists
