-- One row is a level of any baseline ever known. A list that two releases published stands under each.
WITH marked AS (
    SELECT
        lists.*,
        -- Two releases can publish the same list. Only one of the two is active.
        lists.baseline_hash IS NOT DISTINCT FROM games.baseline_hash AND row_number() OVER (
            PARTITION BY game_id, lists.baseline_hash ORDER BY release = getvariable('baselines') DESC, number DESC
        ) = 1 AS is_active
    FROM (
        SELECT game_id, baseline_hash, release, baseline_actions, max(number) AS number FROM ref('baseline_lists') GROUP BY ALL
    ) AS lists
    JOIN ref('games') USING (game_id)
)

SELECT
    game_id,
    baseline_hash,
    release,
    generate_subscripts(marked.baseline_actions, 1) AS level,
    unnest(marked.baseline_actions) AS baseline_actions,
    is_active
FROM marked
