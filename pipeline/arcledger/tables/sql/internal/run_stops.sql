-- One row is a run that left a level uncompleted, and why. Only `stalled` says that the level was too hard for it.
SELECT
    recording_hash,
    run,
    CASE
        -- One that broke the budget had stalled before anything interrupted it.
        WHEN is_interrupted AND stalled_level > levels_completed THEN 'interrupted'
        WHEN ending = 'empty' THEN 'empty'
        ELSE 'stalled'
    END AS stop
FROM ref('runs')
WHERE stalled_level IS NOT NULL
