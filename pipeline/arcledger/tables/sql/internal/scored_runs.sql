-- One row is a run with its score, before it is put on any scorecard.
-- Materialised, because each later use of a score would otherwise work the formula out again.
WITH counted_scores AS MATERIALIZED (
    SELECT
        counted.* EXCLUDE (level_actions, level_count),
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
    FROM ref('counted_runs') AS counted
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
    bool_or(coalesce(ending = 'won' OR levels_completed >= all_levels, false)) OVER same_play AS is_of_a_won_play,
    -- If it had gone on, with one more action for the level that it was on and for each after it.
    CASE WHEN run = max(run) OVER same_play AND as_counted IS NOT NULL THEN [
        run_score(rules, baseline_actions, best, levels_within_budget(budget, baseline_actions, best, all_levels))
        FOR best IN [[
            coalesce(level_actions[level], 0) + (level > levels_completed)::INT FOR level IN generate_series(1, all_levels)
        ]]
    ][1] END AS best_finish,
    is_recorded AND disputed.path IS NOT NULL AS is_disputed
FROM floors
LEFT JOIN disputed USING (play_key, source, path)
WINDOW same_play AS (PARTITION BY play_key)
