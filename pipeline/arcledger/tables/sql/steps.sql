-- One row is an action line of a counted recording.
WITH logged AS (
    SELECT recording_hash, run, list(line ORDER BY line) AS action_lines
    FROM ref('counted_lines')
    SEMI JOIN ref('history_tokens') USING (recording_hash, run)
    WHERE is_counted
    GROUP BY recording_hash, run
),

from_history AS (
    SELECT recording_hash, unnest(action_lines) AS line, unnest(tokens_by_action) AS tokens
    FROM logged
    JOIN ref('history_tokens') USING (recording_hash, run)
    -- An action whose line was lost still counts, and would shift the tokens of all that follow it.
    WHERE len(action_lines) = len(tokens_by_action)
)

SELECT lines.* REPLACE (
    available_actions::INTEGER[] AS available_actions,
    coalesce(output_tokens, tokens[1]) AS output_tokens,
    coalesce(total_tokens, tokens[2]) AS total_tokens
)
FROM ref('counted_lines') AS lines
LEFT JOIN from_history USING (recording_hash, line)
SEMI JOIN ref('counted_plays') AS plays
    ON plays.recording_hash = lines.recording_hash AND plays.guid IS NOT DISTINCT FROM lines.guid
