-- One row is an action line of a counted recording.
SELECT
    lines.* EXCLUDE (available_actions),
    run,
    NOT is_ignored AND NOT (line = attempt AND is_full_reset) AS is_counted,
    available_actions::INTEGER[] AS available_actions
FROM ref('in_lines') AS lines
SEMI JOIN ref('counted_plays') AS plays ON plays.recording_hash = lines.recording_hash AND plays.guid IS NOT DISTINCT FROM lines.guid
LEFT JOIN (FROM ref('attempts') WHERE run = steps_run) USING (recording_hash, attempt)
