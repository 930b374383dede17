-- One row is a run, from one full reset to the next.
WITH counted AS (
    SELECT
        p.recording_hash,
        p.run,
        f.source,
        f.path,
        f.is_human,
        f.level_count,
        recount IS NOT NULL AS is_recorded,
        -- For a person the card is the authority, since the human study's cards leave undo uncounted.
        card IS NOT NULL AND (f.is_human OR NOT is_recorded) AS is_by_card,
        coalesce(recount.guid, card.guid) AS guid,
        CASE WHEN NOT f.is_human THEN coalesce(CASE WHEN NOT is_recorded THEN card.scorecard_id END, f.scorecard_id) END
            AS scorecard,
        f.agent,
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
        recount.total_tokens,
        recount.cost_usd,
        recount.level_lines[1] AS first_line,
        recount.last_line,
        card.position AS card_position,
        card.line AS card_line
    FROM ref('paired_runs') AS p
    JOIN ref('in_files') AS f ON f.recording_hash = p.recording_hash AND f.is_used
    WHERE NOT (f.is_human AND has_card AND card IS NULL)
),

scored AS (
    SELECT
        counted.* EXCLUDE (agent, level_actions, scorecard, level_count, is_by_card),
        scorecard AS scorecard_id,
        CASE WHEN is_recorded THEN counted.agent ELSE coalesce(evaluations.agent, counted.agent) END AS agent,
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
            THEN run_score(rules, games.baseline_actions, counted.level_actions, scored_levels) END AS score,
        epoch(ended_at - started_at) AS seconds,
        CASE WHEN is_recorded THEN is_verified END AS is_verified
    FROM counted
    LEFT JOIN ref('games') USING (game_id)
    LEFT JOIN ref('in_verified') USING (source, path)
    LEFT JOIN ref('in_evaluations') AS evaluations ON evaluations.scorecard_id = scorecard
)

SELECT
    * EXCLUDE (all_levels),
    -- Of equal runs the one that got further and played more says most about where the points went.
    score IS NOT NULL AND NOT is_human AND row_number() OVER (
        PARTITION BY scorecard_id, game_id
        ORDER BY score DESC NULLS LAST, is_recorded DESC, levels_completed DESC, actions DESC, recording_hash, run
    ) = 1 AS is_best
FROM scored
