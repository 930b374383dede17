-- One row is a run with its score, before it is put on any scorecard.
WITH counted AS (
    SELECT
        p.recording_hash,
        p.run,
        source,
        path,
        play_key,
        f.is_human,
        f.level_count,
        f.has_lost_actions,
        f.agent AS file_agent,
        recount IS NOT NULL AS is_recorded,
        -- The levels whose actions the recording cannot count.
        list_concat(recount.gap_levels, [
            level FOR level IN generate_series(1, len(recount.level_lines))
            IF coalesce(recount.level_lines[level + 1], recount.last_line + 1) >= f.emptied_line
        ]) AS recorded_gaps,
        -- A card has the actions that a recording lacks. For a person it is the authority, since the human study's
        -- cards leave undo uncounted.
        card IS NOT NULL AND (f.is_human OR NOT is_recorded OR coalesce(
            card.level_actions IS NOT NULL AND (card.actions > recount.actions OR len(recorded_gaps) > 0), false
        )) AS is_by_card,
        CASE WHEN is_by_card THEN [] ELSE recorded_gaps END AS gap_levels,
        NOT is_recorded OR (is_by_card AND coalesce(card.levels_completed > recount.levels_completed, false)) AS is_on_trust,
        coalesce(recount.guid, card.guid) AS guid,
        CASE WHEN is_recorded THEN f.game_id ELSE card.game_id END AS game_id,
        coalesce(CASE WHEN is_by_card THEN card.state END, recount.state) AS state,
        coalesce(
            CASE WHEN is_by_card AND (card.level_actions IS NOT NULL OR NOT is_recorded) THEN card.levels_completed END,
            recount.levels_completed
        ) AS levels_completed,
        CASE WHEN is_by_card THEN card.actions ELSE recount.actions END AS actions,
        CASE WHEN is_by_card THEN card.resets WHEN NOT f.has_lost_actions THEN recount.resets END AS resets,
        recount.game_overs,
        CASE
            WHEN NOT is_by_card THEN recount.level_actions
            WHEN card.level_actions IS NOT NULL THEN card.level_actions
            WHEN card.actions = recount.actions - list_sum(recount.level_undos)
                THEN [pair[1] - pair[2] FOR pair IN list_zip(recount.level_actions, recount.level_undos)]
            ELSE recount.level_actions
        END AS level_actions,
        recount.started_at,
        recount.ended_at,
        coalesce(card.total_tokens, recount.total_tokens) AS total_tokens,
        coalesce(card.has_only_output_tokens, false) AS has_only_output_tokens,
        card.tokens_by_level,
        card.seconds_by_level,
        coalesce(recount.cost_usd, card.cost_usd) AS cost_usd,
        f.made_from,
        f.mapping_hash,
        recount.level_lines[1] AS first_line,
        recount.last_line,
        recount.steps_run,
        recount.final_thought,
        card.position AS card_position,
        card.line AS card_line
    FROM ref('paired_runs') AS p
    JOIN ref('in_files') AS f USING (source, path)
    WHERE NOT (f.is_human AND has_card AND card IS NULL)
),

-- Materialised, because each later use of a score would otherwise work the formula out again.
counted_scores AS MATERIALIZED (
    SELECT
        counted.* EXCLUDE (level_actions, level_count, is_by_card, recorded_gaps),
        counted.level_actions AS stated_actions,
        games.baseline_actions,
        games.baseline_hash,
        getvariable('rules') AS rules,
        -- The people's own counts are what baselines are made of, so no budget cuts them.
        CASE WHEN NOT is_human THEN getvariable('budget')::DOUBLE END AS budget,
        coalesce(len(games.baseline_actions), level_count) AS all_levels,
        -- A card can count an action that came after the win, which belongs to no level.
        list_resize(
            counted.level_actions,
            CASE WHEN state = 'WIN' AND levels_completed = all_levels THEN all_levels
                ELSE greatest(len(counted.level_actions), all_levels) END,
            0
        ) AS level_actions,
        levels_within_budget(budget, games.baseline_actions, counted.level_actions, levels_completed) AS scored_levels,
        CASE WHEN scored_levels < coalesce(all_levels, scored_levels + 1)
            THEN scored_levels + 1 END AS stalled_level,
        CASE WHEN levels_completed <= len(games.baseline_actions)
            THEN run_score(rules, games.baseline_actions, counted.level_actions, scored_levels) END AS as_counted
    FROM counted
    LEFT JOIN ref('games') USING (game_id)
),

floors AS MATERIALIZED (
    SELECT
        *,
        -- A level with a gap scores nothing for certain, and may have broken the budget.
        CASE WHEN as_counted IS NULL OR coalesce(list_min(gap_levels) > scored_levels, true) THEN as_counted ELSE run_score(
            rules,
            baseline_actions,
            [spent * (number NOT IN gap_levels)::INT FOR spent, number IN stated_actions],
            CASE WHEN budget IS NULL THEN scored_levels ELSE list_min(gap_levels) - 1 END
        ) END AS score_floor
    FROM counted_scores
),

-- Another file under the same guid goes another way, to a lower score.
disputed AS (
    SELECT play_key, source, path
    FROM (SELECT play_key, source, path, max(score_floor) AS best, bool_or(is_recorded) AS is_recorded FROM floors GROUP BY ALL)
    QUALIFY best > min(best) FILTER (is_recorded) OVER (PARTITION BY play_key)
)

SELECT
    floors.* EXCLUDE (stated_actions, all_levels, as_counted),
    CASE WHEN score_floor = as_counted THEN as_counted END AS score,
    coalesce(
        as_counted,
        CASE WHEN levels_completed = 0 THEN 0 END,
        -- A card's list can end at the level on which the run did.
        score_cap(rules, levels_completed, coalesce(all_levels, len(stated_actions))),
        100
    ) AS score_ceiling,
    coalesce(epoch(ended_at - started_at), seconds_by_level[-1]) AS seconds,
    CASE WHEN is_recorded THEN is_verified END AS is_verified,
    is_recorded AND disputed.path IS NOT NULL AS is_disputed,
    CASE
        WHEN state = 'WIN' THEN 'won'
        WHEN stated.ending = 'uncounted' THEN NULL
        WHEN actions = 0 THEN 'empty'
        ELSE replace(stated.ending, 'crashed', 'cancelled')
    END AS ending,
    coalesce(stated.ending = 'crashed', false) AS has_crashed
FROM floors
LEFT JOIN (SELECT play_key, ending FROM ref('in_entries') WHERE is_home) AS stated USING (play_key)
LEFT JOIN ref('in_verified') USING (source, path)
LEFT JOIN disputed USING (play_key, source, path)
