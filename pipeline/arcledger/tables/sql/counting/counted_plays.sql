-- One row is a play in a file, with all that decides its counts besides its steps.
WITH cards AS (
    SELECT card_key, count(*) AS card_runs, sum(resets)::BIGINT AS card_resets FROM ref('in_card_runs') GROUP BY card_key
)

SELECT
    plays.*,
    has_outcomes,
    has_lost_actions,
    has_reset_flags,
    shows_full_resets,
    omits_opening_reset,
    is_competition,
    card_runs,
    card_resets
FROM ref('in_plays') AS plays
JOIN ref('in_files') USING (source, path)
LEFT JOIN cards USING (card_key)
