-- Each known game id with the lists that each choice of `baselines` would take.
WITH published AS (
    SELECT
        game_id,
        max(since) AS since,
        bool_or(is_newest_release) AS is_newest_release,
        arg_max(tags, release) AS tags,
        arg_max(baseline_actions, release) AS newest,
        any_value(baseline_actions) FILTER (release = getvariable('baselines')) AS of_release,
        coalesce(list(baseline_hash) FILTER (is_superseded), []) AS superseded
    FROM catalogue
    GROUP BY game_id
),

pulled AS (
    SELECT
        game_id,
        min(revision) AS first_revision,
        arg_min(date_downloaded, revision) AS since,
        arg_max(title, revision) AS title,
        arg_max(m.tags, revision) FILTER (NOT (is_api AND len(m.tags) = 0)) AS tags,
        arg_max(baseline_actions, revision) FILTER (baseline_hash IS NOT NULL AND is_latest) AS as_is,
        arg_max(baseline_actions, revision) FILTER (baseline_hash IS NOT NULL) AS last_known,
        arg_max(baseline_actions, revision) FILTER (
            baseline_hash IS NOT NULL AND is_latest AND NOT list_contains(coalesce(superseded, []), baseline_hash)
        ) AS not_superseded
    FROM metadata AS m
    LEFT JOIN published USING (game_id)
    GROUP BY game_id
)

SELECT
    game_id,
    game_of(game_id) AS game,
    coalesce(pulled.title, upper(game)) AS title,
    coalesce(pulled.tags, published.tags, []) AS tags,
    published.game_id IS NOT NULL AS is_published,
    coalesce(is_newest_release, false) AS is_newest_release,
    coalesce(published.since, pulled.since) AS since,
    first_revision,
    published.newest AS published_baseline,
    published.superseded,
    as_is AS pulled_baseline,
    coalesce(not_superseded, published.newest, last_known) AS latest_baseline,
    CASE getvariable('baselines') WHEN 'latest' THEN latest_baseline WHEN 'local' THEN as_is ELSE of_release END
        AS baseline_actions
FROM published
FULL JOIN pulled USING (game_id)
