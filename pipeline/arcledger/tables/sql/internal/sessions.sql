-- A session is what one guid played in one file.
SELECT recording_hash, guid, min(line) AS first_line, min(timestamp) AS started_at, max(timestamp) AS ended_at
FROM in_lines
WHERE guid IS NOT NULL
GROUP BY recording_hash, guid
