-- One row is a run whose card or date shows the baseline and rules of its day, with its score under those.
WITH runs AS (
    SELECT
        recording_hash, run, runs.game_id, level_actions, levels_completed, gap_levels, on_card,
        coalesce(as_date(started_at), opened_at) AS began_at,
        coalesce(scorecard_id, recording_hash) AS evaluation
    FROM ref('counted_runs') AS runs
    LEFT JOIN (SELECT play_key, scorecard_id FROM ref('in_entries') WHERE is_home) USING (play_key)
    LEFT JOIN ref('in_evaluations') USING (scorecard_id)
),

-- Each release came with the rules of its name.
releases AS (SELECT DISTINCT release AS rules, since AS rules_since FROM ref('catalogue')),

candidates AS MATERIALIZED (
    SELECT
        *,
        CASE WHEN on_card.score IS NULL THEN false ELSE coalesce(
            is_same_score(on_card.score, run_score(rules, baseline, on_card.level_actions, on_card.levels_completed)), false
        ) END AS gives_the_cards_score
    FROM (
        SELECT runs.*, coalesce(on_card.baseline_actions, lists.baseline_actions) AS baseline, number, since
        FROM runs
        LEFT JOIN ref('baseline_lists') AS lists ON lists.game_id = runs.game_id AND on_card.baseline_actions IS NULL
    )
    CROSS JOIN releases
    WHERE baseline IS NOT NULL
),

-- A perfect run scores the same under any rules, so the other runs on its card decide.
support AS (
    SELECT evaluation, rules, count(DISTINCT (recording_hash, run)) AS fitting_runs
    FROM candidates
    WHERE gives_the_cards_score
    GROUP BY ALL
),

chosen AS MATERIALIZED (
    SELECT candidates.*
    FROM candidates
    LEFT JOIN support USING (evaluation, rules)
    LEFT JOIN ref('catalogue') AS published
        ON (published.game_id, published.baseline_actions, published.release) = (candidates.game_id, baseline, rules)
    QUALIFY row_number() OVER (
        PARTITION BY recording_hash, run
        ORDER BY
            CASE WHEN gives_the_cards_score THEN fitting_runs END DESC NULLS LAST,
            -- The last that was in force by then, or else the first that is known.
            CASE WHEN candidates.since > began_at THEN -number ELSE number END DESC,
            CASE WHEN rules_since <= began_at THEN rules END DESC NULLS LAST,
            CASE WHEN began_at IS NOT NULL THEN rules END,
            published.release IS NULL,
            rules DESC
    ) = 1
)

SELECT
    recording_hash,
    run,
    rules AS played_rules,
    baseline AS played_baseline_actions,
    hash_of_baseline(baseline) AS played_baseline_hash,
    CASE WHEN coalesce(list_min(gap_levels) > levels_completed, true)
        THEN run_score(rules, baseline, level_actions, levels_completed) END AS played_score
FROM chosen
-- A score of 0 fits every baseline.
WHERE began_at IS NOT NULL OR (gives_the_cards_score AND (on_card.baseline_actions IS NOT NULL OR on_card.score > 0))
