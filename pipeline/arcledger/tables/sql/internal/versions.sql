-- One row is a game id that is published, pulled or played. A rank of 1 is its game's newest.
WITH plays AS (
    SELECT played_game_id AS game_id, started_at
    FROM (FROM ref('in_files') WHERE derived_from IS NULL)
    ANTI JOIN (FROM ref('in_problems') WHERE code IN ('version-assumed', 'timestamp-order')) USING (source, path)
    JOIN (SELECT recording_hash, min(as_date(started_at)) AS started_at FROM ref('in_stretches') GROUP BY ALL) USING (recording_hash)
    UNION ALL
    SELECT game_id, opened_at FROM ref('in_entries') JOIN ref('in_evaluations') USING (scorecard_id)
),

shown AS (
    SELECT game_id, since::TIMESTAMP AS shown_at, release FROM ref('catalogue')
    UNION ALL BY NAME SELECT game_id, date_downloaded AS shown_at, revision FROM ref('metadata')
    -- A play that names only its game shows no version.
    UNION ALL BY NAME SELECT game_id, started_at AS shown_at, started_at FROM plays WHERE game_id <> game_of(game_id)
),

dated AS (
    SELECT
        game_id,
        game_of(game_id) AS game,
        -- A release states which version was current on its day, whatever was seen before.
        coalesce(max(shown_at) FILTER (release IS NOT NULL), min(shown_at)) AS since,
        count(release) > 0 AS is_published,
        min(started_at) AS played_at,
        min(revision) AS revision,
        bool_and(played_at IS NOT NULL) OVER (PARTITION BY game, since) AS are_all_played
    FROM shown
    GROUP BY game_id
)

-- Versions that nothing dates share the last rank, so that none of them supersedes another.
SELECT
    game_id,
    dense_rank() OVER (
        PARTITION BY game
        ORDER BY CASE WHEN since IS NOT NULL THEN
            (since, is_published, CASE WHEN are_all_played THEN played_at END, coalesce(revision, 0), game_id)
        END DESC NULLS LAST
    ) AS version_rank
FROM dated
