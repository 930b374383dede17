SELECT
    recording_hash,
    line,
    run,
    timestamp,
    action,
    x,
    y,
    state,
    level,
    levels_completed,
    NOT is_ignored AND NOT (line = attempt AND is_full_reset) AS is_counted,
    available_actions::INTEGER[] AS available_actions,
    grids,
    frame_hash,
    reasoning
FROM in_lines
SEMI JOIN (FROM files WHERE is_counted) USING (recording_hash)
LEFT JOIN attempts USING (recording_hash, attempt)
