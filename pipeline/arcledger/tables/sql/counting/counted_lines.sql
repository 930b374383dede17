-- One row is a step of any recording that was read, with its run, and whether it counts as an action.
SELECT lines.*, run, NOT is_ignored AND NOT (line = attempt AND is_full_reset) AS is_counted
FROM ref('in_lines') AS lines
LEFT JOIN (FROM ref('attempts') WHERE run = steps_run) USING (recording_hash, attempt)
