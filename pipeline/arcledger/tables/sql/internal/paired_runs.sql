-- One row is a recounted run beside the card's run for it. Either side can be missing.
-- Empty runs pair among themselves, because writers and cards disagree on whether to keep them.
-- A card without guids may begin with runs from earlier files, so it is matched from its end.
WITH turns AS (
    SELECT
        recording_hash,
        run,
        row_number() OVER (
            PARTITION BY card_key, actions = 0 ORDER BY CASE WHEN card_key <> play_key THEN -run END, source, path, run
        ) AS turn
    FROM ref('recounted_runs')
    SEMI JOIN ref('in_card_runs') USING (card_key)
),

recounted AS (
    SELECT r AS recount, card_key, actions = 0 AS is_empty, turn
    FROM ref('recounted_runs') AS r
    LEFT JOIN turns USING (recording_hash, run)
),

official AS (
    SELECT
        c AS card,
        card_key,
        actions = 0 AS is_empty,
        row_number() OVER (
            PARTITION BY card_key, actions = 0 ORDER BY CASE WHEN play_key IS NULL THEN -position ELSE position END
        ) AS turn
    FROM ref('in_card_runs') AS c
),

paired AS (
    SELECT
        recount,
        card,
        is_empty,
        coalesce(recount.source, card.source) AS source,
        coalesce(recount.path, card.path) AS path,
        coalesce(recount.recording_hash, card.card_hash) AS recording_hash,
        coalesce(recount.play_key, card.play_key) AS play_key,
        play_recording,
        turn IS NOT NULL AS has_card  -- Only a card's runs, and those of a play that has one, were given a turn.
    FROM recounted
    FULL JOIN official USING (card_key, is_empty, turn)
    LEFT JOIN (SELECT card_key, max(recording_hash) AS play_recording FROM ref('recounted_runs') GROUP BY ALL) USING (card_key)
)

SELECT *, recount.run FROM paired WHERE recount IS NOT NULL

UNION ALL

-- A card's run without a recording stands, unless it is an empty extra or belongs to an unknown earlier file.
SELECT
    paired.*,
    coalesce(recorded, 0) + row_number() OVER (PARTITION BY recording_hash ORDER BY source, path, card.position)
FROM paired
LEFT JOIN (SELECT recording_hash, count(*) AS recorded FROM ref('recounted_runs') GROUP BY ALL) USING (recording_hash)
WHERE recount IS NULL AND NOT (play_key IS NULL OR (is_empty AND (play_recording IS NOT NULL OR NOT card.is_card)))
