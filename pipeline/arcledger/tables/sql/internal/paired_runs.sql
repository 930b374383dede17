-- One row is a recounted run beside the card's run for it. Either side can be missing.
-- Empty runs pair among themselves, because writers and cards disagree on whether to keep them.
-- A card without guids may begin with runs from earlier files, so it is matched from its end.
WITH turns AS (
    SELECT
        recording_hash,
        run,
        card_key,
        actions = 0 AS is_empty,
        row_number() OVER (
            PARTITION BY card_key, is_empty ORDER BY CASE WHEN card_key <> play_key THEN -run END, source, path, run
        ) AS turn
    FROM ref('recounted_runs')
    SEMI JOIN ref('in_card_runs') USING (card_key)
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

-- A recording that ends in a card may have runs of its own, after which the card's are numbered.
recorded AS (
    SELECT recording_hash, count(*) AS runs
    FROM ref('recounted_runs')
    WHERE recording_hash IN (SELECT card_hash FROM ref('in_card_runs'))
    GROUP BY recording_hash
)

SELECT
    r AS recount,
    card,
    r.actions = 0 AS is_empty,
    r.source,
    r.path,
    recording_hash,
    run,
    r.play_key,
    true AS has_recording,  -- Of its play.
    turn IS NOT NULL AS has_card
FROM ref('recounted_runs') AS r
LEFT JOIN (FROM turns LEFT JOIN official USING (card_key, is_empty, turn)) USING (recording_hash, run)

UNION ALL BY NAME

-- A card's run without a recording stands, unless it is an empty extra or belongs to an unknown earlier file.
SELECT
    card,
    is_empty,
    card.source,
    card.path,
    card.card_hash AS recording_hash,
    coalesce(recorded.runs, 0)
        + row_number() OVER (PARTITION BY card.card_hash ORDER BY card.source, card.path, card.position) AS run,
    card.play_key,
    has_recording,
    true AS has_card
FROM (SELECT *, card_key IN (SELECT card_key FROM turns) AS has_recording FROM official)
ANTI JOIN turns USING (card_key, is_empty, turn)
LEFT JOIN recorded ON recorded.recording_hash = card.card_hash
WHERE card.play_key IS NOT NULL AND NOT (is_empty AND (has_recording OR NOT card.is_card))
