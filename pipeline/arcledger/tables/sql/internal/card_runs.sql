-- The runs on official cards. `session` is what ties them to a recording's runs.
WITH held AS (
    SELECT
        c.*,
        files.source,
        files.path,
        files.agent,
        files.is_human,
        files.is_card,
        files.folder_id,
        CASE WHEN NOT is_card THEN c.line END AS snapshot,
        -- A card at the end of a recording speaks of that recording even if it names no guid, or only others.
        NOT is_card AND game_of(c.game_id) = game_of(files.game_id) AND NOT bool_or(sessions.guid IS NOT NULL) OVER (
            PARTITION BY card_hash, c.game_id
        ) AS is_by_file,
        coalesce(card_id, CASE WHEN is_card THEN folder_id || CASE
            WHEN count(DISTINCT card_hash) FILTER (is_card AND card_id IS NULL) OVER (PARTITION BY folder_id) > 1
            THEN '/' || stem ELSE '' END
        END) AS scorecard_id
    FROM in_cards AS c
    -- A copy that is not counted may be the one that has the card.
    JOIN files ON files.recording_hash = c.card_hash AND files.is_usable
    LEFT JOIN sessions ON sessions.recording_hash = c.card_hash AND sessions.guid = c.guid
),

keyed AS (
    SELECT
        *,
        CASE WHEN is_by_file THEN card_hash ELSE game_of(game_id) || '/' || coalesce(guid, card_hash) END AS session
    FROM held
    WHERE is_card OR is_by_file OR guid IS NOT NULL
),

totalled AS (
    SELECT *, sum(actions) OVER (PARTITION BY session, card_hash, snapshot) AS session_actions FROM keyed
)

-- Of several cards for one session the fullest is the latest, and a scorecard says more than a card line.
FROM totalled
QUALIFY rank() OVER (PARTITION BY session ORDER BY session_actions DESC, is_card DESC, source, path, snapshot DESC) = 1
