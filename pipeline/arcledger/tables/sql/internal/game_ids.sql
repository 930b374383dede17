-- One row is a known game id, with the lists that each choice of `baselines` would take.
WITH published AS (
    SELECT
        game_id,
        bool_or(is_newest_release) AS is_newest_release,
        arg_max(tags, release) AS tags,
        arg_max(baseline_actions, release) AS newest,
        any_value(baseline_actions) FILTER (release = getvariable('baselines')) AS of_release
    FROM ref('catalogue')
    GROUP BY game_id
),

described AS (
    SELECT
        game_id,
        min(revision) AS first_revision,
        bool_and(is_from_card) AS is_from_card,
        bool_or(is_latest) AS is_present,
        arg_max(title, (is_latest, revision)) AS title,
        arg_max(tags, (is_latest, revision)) FILTER (NOT (is_api AND len(tags) = 0)) AS tags
    FROM ref('metadata')
    GROUP BY game_id
),

pulled AS (
    SELECT
        game_id,
        arg_max(baseline_actions, newness) FILTER (NOT is_superseded) AS newest,
        -- The toolkit knows only the files that are there. Where none is, the last one stands in.
        arg_max(baseline_actions, (is_latest, CASE WHEN is_latest THEN newness END, revision))
            FILTER (is_latest OR NOT has_a_file) AS as_is
    FROM ref('pulled_lists')
    JOIN (SELECT game_id, is_present AS has_a_file FROM described) USING (game_id)
    GROUP BY game_id
)

SELECT
    game_id,
    game_of(game_id) AS game,
    coalesce(described.title, upper(game)) AS title,
    coalesce(described.tags, published.tags, []) AS tags,
    coalesce(is_newest_release, false) AS is_newest_release,
    first_revision,
    published.game_id IS NOT NULL OR NOT is_from_card AS is_available,
    published.newest AS published_baseline,
    as_is AS pulled_baseline,
    coalesce(pulled.newest, published.newest) AS latest_baseline,
    CASE getvariable('baselines') WHEN 'latest' THEN latest_baseline WHEN 'local' THEN as_is ELSE of_release END
        AS baseline_actions
FROM published
FULL JOIN described USING (game_id)
LEFT JOIN pulled USING (game_id)
