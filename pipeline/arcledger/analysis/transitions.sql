-- A counted action, with the line that holds the board before it, or the reason why it makes no sound pair.
WITH placed AS (
    SELECT
        recording_hash,
        run,
        line,
        level,
        levels_completed,
        action,
        is_counted,
        grids,
        -- An action sent after the game ended has no grid and changes nothing, so it is passed over.
        -- A counted action without a grid leaves the board unknown, which 0 stands for.
        last_value(CASE WHEN grids > 0 THEN line WHEN is_counted THEN 0 END IGNORE NULLS) OVER (
            PARTITION BY recording_hash, run ORDER BY line ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS before_line,
        max(line) FILTER (follows_gap) OVER (PARTITION BY recording_hash, run ORDER BY line) AS last_gap
    FROM steps
),

short_runs AS (
    SELECT
        recording_hash,
        run,
        -- Null where the card has only a total, so that any level may be the short one.
        [
            level FOR level IN generate_series(1, len(official_level_actions))
            IF official_level_actions[level] > coalesce(recounted_level_actions[level], 0)
        ] AS short_levels
    FROM reconciliation
    WHERE contains(cause, 'missing lines')
)

SELECT
    recording_hash,
    line,
    before_line,
    CASE
        WHEN action IS NULL THEN 'lost action'
        WHEN coalesce(grids, 0) = 0 OR before_line = 0 THEN 'no frame'
        WHEN before_line IS NULL THEN 'no opening'
        WHEN last_gap > before_line THEN 'gap'
        -- If the action that completed a level is lost, the next level's first action seems to have completed it.
        WHEN short_runs.run IS NOT NULL AND coalesce(list_has_any(short_levels, [level, levels_completed + 1]), true)
            THEN 'short level'
    END AS left_out
FROM placed
SEMI JOIN chosen_steps USING (recording_hash, line)
LEFT JOIN short_runs USING (recording_hash, run)
WHERE is_counted
ORDER BY recording_hash, line
