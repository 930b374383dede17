-- One row is a recounted run beside the card's run for it. Either side can be missing.
-- Empty runs pair among themselves, because writers and cards disagree on whether to keep them.
-- A card without guids may begin with runs from earlier files, so it is matched from its end.
WITH recounted AS (
    SELECT
        r AS recount,
        play_key,
        actions = 0 AS is_empty,
        row_number() OVER (
            PARTITION BY play_key, actions = 0
            ORDER BY CASE WHEN play_key = recording_hash THEN -run END, min_started, recording_hash, run
        ) AS turn
    FROM ref('recounted_runs') AS r
    JOIN (SELECT recording_hash, min(started_at) AS min_started FROM ref('recounted_runs') GROUP BY ALL) USING (recording_hash)
),

official AS (
    SELECT
        c AS card,
        play_key,
        actions = 0 AS is_empty,
        row_number() OVER (
            PARTITION BY play_key, actions = 0 ORDER BY CASE WHEN is_by_file THEN -position ELSE position END
        ) AS turn
    FROM ref('in_card_runs') AS c
),

paired AS (
    SELECT
        recount,
        card,
        is_empty,
        max(recount.recording_hash) OVER (PARTITION BY play_key) AS play_recording,
        bool_or(card IS NOT NULL) OVER (PARTITION BY play_key) AS has_card
    FROM recounted
    FULL JOIN official USING (play_key, is_empty, turn)
)

SELECT
    *,
    coalesce(recount.recording_hash, card.card_hash) AS recording_hash,
    coalesce(recount.run, row_number() OVER (
        PARTITION BY coalesce(recount.recording_hash, card.card_hash) ORDER BY recount.run NULLS LAST, card.position
    )) AS run
FROM paired
-- A card's run without a recording stands, unless it is an empty extra or belongs to an unknown earlier file.
WHERE recount IS NOT NULL OR NOT (card.is_by_file OR (is_empty AND (play_recording IS NOT NULL OR NOT card.is_card)))
