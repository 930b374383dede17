-- Each recording's scorecard: the card that names its guid, else its folder.
WITH named AS (
    SELECT recording_hash, min(scorecard_id) AS scorecard_id
    FROM (
        SELECT recording_hash, scorecard_id FROM sessions JOIN card_runs USING (guid)
        UNION ALL
        SELECT card_hash, scorecard_id FROM card_runs WHERE is_by_file
    )
    GROUP BY recording_hash
),

-- A file too damaged to show its guid belongs to the card beside it, so that the card's total does not look whole.
lone_cards AS (
    SELECT folder_id, min(scorecard_id) AS scorecard_id
    FROM card_runs
    WHERE is_card
    GROUP BY folder_id
    HAVING count(DISTINCT scorecard_id) = 1
),

-- Several agents or passes in one folder are separate evaluations. Merged, they would score their best of N.
folders AS (
    SELECT folder_id, count(DISTINCT agent) > 1 AS has_agents, count(DISTINCT repeat) > 1 AS has_repeats
    FROM files
    ANTI JOIN (FROM named WHERE scorecard_id IS NOT NULL) USING (recording_hash)
    WHERE steps > 0 AND copy_of IS NULL AND NOT is_human
    GROUP BY folder_id
)

SELECT
    files.*,
    CASE WHEN NOT is_human THEN coalesce(
        named.scorecard_id,
        CASE WHEN steps = 0 THEN lone_cards.scorecard_id END,
        concat_ws('/', folder_id, CASE WHEN has_agents THEN agent END, CASE WHEN has_repeats THEN repeat END)
    ) END AS scorecard_id
FROM files
LEFT JOIN named USING (recording_hash)
LEFT JOIN lone_cards USING (folder_id)
LEFT JOIN folders USING (folder_id)
