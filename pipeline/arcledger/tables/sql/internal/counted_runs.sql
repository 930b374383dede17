-- One row is a run, with all that holds whatever the baselines and rules.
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
        card.line AS card_line,
        {
            score: card.score, baseline_actions: card.baseline_actions, level_actions: card.level_actions,
            levels_completed: card.levels_completed
        } AS on_card
    FROM ref('paired_runs') AS p
    JOIN ref('in_files') AS f USING (source, path)
    WHERE NOT (f.is_human AND has_card AND card IS NULL)
)

SELECT
    counted.* EXCLUDE (is_by_card, recorded_gaps),
    CASE WHEN is_recorded THEN is_verified END AS is_verified,
    CASE
        WHEN state = 'WIN' THEN 'won'
        WHEN stated.ending = 'uncounted' THEN NULL
        WHEN actions = 0 THEN 'empty'
        WHEN stated.ending IN ('crashed', 'lost_model') THEN 'cancelled'
        ELSE stated.ending
    END AS ending,
    coalesce(stated.ending = 'crashed', false) AS has_crashed,
    stated.end_note,
    coalesce(epoch(ended_at - started_at), seconds_by_level[-1]) AS seconds
FROM counted
LEFT JOIN (SELECT play_key, ending, end_note FROM ref('in_entries') WHERE is_home) AS stated USING (play_key)
LEFT JOIN ref('in_verified') USING (source, path)
