-- One row is an action line of a counted recording.
SELECT * REPLACE (available_actions::INTEGER[] AS available_actions)
FROM ref('counted_lines') AS lines
SEMI JOIN ref('counted_plays') AS plays
    ON plays.recording_hash = lines.recording_hash AND plays.guid IS NOT DISTINCT FROM lines.guid
