-- One row is a run that has an official card.
WITH sides AS (
    SELECT
        p.recording_hash,
        p.run,
        f.source,
        f.path,
        f.is_human,
        coalesce(recount.guid, card.guid) AS guid,
        CASE WHEN recount IS NULL THEN card.game_id ELSE f.game_id END AS game_id,
        recount,
        card,
        has_recording,
        CASE WHEN NOT f.has_lost_actions THEN card.resets - recount.resets END AS extra_resets,
        -- Actions on the card less actions in the file, by level.
        [
            coalesce(pair[1], 0) - coalesce(pair[2], 0)
            FOR pair IN list_zip(card.level_actions, CASE WHEN card.level_actions IS NOT NULL THEN recount.level_actions END)
        ] AS gaps
    FROM ref('paired_runs') AS p
    JOIN ref('in_files') AS f USING (source, path)
    WHERE has_card AND (card IS NOT NULL OR NOT is_empty)
),

-- The card's own counts under each set of rules, against its own baseline and against ours.
rescored AS (
    SELECT
        recording_hash,
        run,
        bool_or(is_same_score(on_its_baseline, official_score)) AS fits_some_rules,
        bool_or(is_same_score(on_its_baseline, official_score)) FILTER (is_ours) AS fits_our_rules,
        bool_or(is_same_score(on_our_baseline, official_score)) FILTER (is_ours) AS is_score_reproduced,
        bool_or(is_same_score(on_our_baseline, on_its_baseline)) FILTER (is_ours) AS fits_our_baseline
    FROM (
        SELECT
            recording_hash,
            run,
            rules = getvariable('rules') AS is_ours,
            card.score AS official_score,
            run_score(rules, card.baseline_actions, card.level_actions, card.levels_completed) AS on_its_baseline,
            run_score(rules, games.baseline_actions, card.level_actions, card.levels_completed) AS on_our_baseline
        FROM sides
        JOIN ref('games') USING (game_id)
        CROSS JOIN (SELECT unnest(getvariable('all_rules')) AS rules)
    )
    GROUP BY recording_hash, run
),

-- A card is scored against the baseline of its day, which may since have been revised.
of_their_day AS (
    SELECT DISTINCT recording_hash, run, true AS fits_a_known_baseline
    FROM sides
    JOIN ref('baseline_lists') AS lists USING (game_id)
    WHERE coalesce(card.baseline_actions = lists.baseline_actions, true) AND is_same_score(
        card.score, run_score(getvariable('rules'), lists.baseline_actions, card.level_actions, card.levels_completed)
    )
),

explained AS (
    SELECT
        sides.*,
        games.baseline_actions,
        fits_a_known_baseline,
        card.actions - recount.actions AS extra_actions,
        CASE WHEN recount IS NOT NULL THEN list_position([gap <> 0 FOR gap IN gaps], true) END AS first_gap,
        CASE
            WHEN card IS NULL THEN 'extra lines'
            WHEN recount IS NULL THEN CASE WHEN has_recording THEN 'missing lines' END
            WHEN extra_actions = 0 AND first_gap IS NULL AND coalesce(extra_resets, 0) = 0
                AND coalesce(card.levels_completed = recount.levels_completed, true) THEN NULL
            WHEN extra_actions < 0 AND extra_actions = -list_sum(recount.level_undos) THEN 'undo uncounted'
            WHEN extra_actions < 0 THEN 'extra lines'
            WHEN extra_actions = 0 THEN 'other counts'
            WHEN extra_actions = extra_resets AND card.is_competition IS DISTINCT FROM false THEN 'competition reset'
            -- After a completed level the server charges that RESET as one more of the action before it.
            WHEN card.is_competition AND gaps[1] = 0 AND list_min(gaps) >= 0
                AND card.levels_completed = recount.levels_completed THEN 'competition reset'
            ELSE 'missing lines'
        END AS count_cause,
        CASE
            WHEN coalesce(is_score_reproduced, true) THEN NULL
            WHEN card.baseline_actions IS NULL THEN 'other baseline'
            WHEN NOT fits_some_rules THEN 'unknown rules'
            WHEN fits_our_rules THEN 'other baseline'
            WHEN fits_our_baseline THEN 'other rules'
            ELSE 'other rules, other baseline'
        END AS score_cause
    FROM sides
    LEFT JOIN ref('games') USING (game_id)
    LEFT JOIN rescored USING (recording_hash, run)
    LEFT JOIN of_their_day USING (recording_hash, run)
)

SELECT
    recording_hash,
    run,
    source,
    path,
    guid,
    game_id,
    is_human,
    card.actions AS official_actions,
    recount.actions AS recounted_actions,
    card.level_actions AS official_level_actions,
    recount.level_actions AS recounted_level_actions,
    card.score AS official_score,
    run_score(
        getvariable('rules'),
        baseline_actions,
        coalesce(recount.level_actions, card.level_actions),
        coalesce(recount.levels_completed, card.levels_completed)
    ) AS recounted_score,
    nullif(concat_ws(', ', count_cause, score_cause), '') AS cause,
    cause IS NULL AS is_match,
    coalesce(cause = 'other baseline' AND fits_a_known_baseline, false) AS is_of_its_day,
    -- A card with totals only still places a difference where the run never left level one.
    CASE WHEN count_cause IS NOT NULL THEN coalesce(first_gap, CASE WHEN recount.levels_completed = 0 THEN 1 END) END
        AS level,
    coalesce(recount.level_lines[coalesce(level, 1)], recount.level_lines[-1], card.line) AS line
FROM explained
