-- What moved between two builds. `old_*` and `new_*` are their tables.
WITH versions AS (
    SELECT DISTINCT ON (new.game)
        'new version' AS change,
        new.game AS subject,
        new.game_id,
        old.game_id AS old,
        new.game_id AS new,
        CASE WHEN old.is_newest_pulled AND new.is_newest_pulled THEN 'pulled metadata' ELSE 'current version' END AS cause,
        new.is_public AND new.game_id IN (SELECT game_id FROM old_games WHERE is_current) AS was_in_force
    FROM new_games AS new
    JOIN old_games AS old ON old.game = new.game AND old.game_id <> new.game_id
    WHERE (old.is_newest_pulled AND new.is_newest_pulled) OR (old.is_current AND new.is_current)
    ORDER BY new.game, cause DESC
),

arrivals AS (
    SELECT 'new game' AS change, game AS subject, game_id, game_id AS new, 'pulled metadata' AS cause
    FROM new_games
    ANTI JOIN old_games USING (game)
    WHERE is_current
),

lists AS (
    SELECT game_id, baseline_hash, array_to_string(list(baseline_actions ORDER BY level), ' ') AS counts
    FROM (
        SELECT game_id, baseline_hash, level, baseline_actions FROM old_baselines
        UNION
        SELECT game_id, baseline_hash, level, baseline_actions FROM new_baselines
    )
    GROUP BY game_id, baseline_hash
),

moved_lists AS (
    SELECT
        game_id,
        game_id AS old_game_id,
        -- An older download that takes no effect is no revision, and nor is the return from it.
        coalesce(
            old.pulled_baseline_hash <> new.pulled_baseline_hash
            AND if(
                new.pulled_baseline_hash = new.baseline_hash,
                new.is_public OR new.baseline_hash IS DISTINCT FROM old.baseline_hash,
                NOT coalesce(new.pulled_baseline_hash IN known_hashes, false)
            ),
            false
        ) AS is_pulled,
        CASE WHEN is_pulled THEN old.pulled_baseline_hash ELSE old.baseline_hash END AS old_hash,
        CASE WHEN is_pulled THEN new.pulled_baseline_hash ELSE new.baseline_hash END AS new_hash,
        CASE WHEN is_pulled THEN 'same version hash' ELSE 'other list chosen' END AS cause,
        is_pulled AND new.is_public AND new_hash = old.baseline_hash AS was_in_force
    FROM new_games AS new
    JOIN old_games AS old USING (game_id)
    LEFT JOIN (SELECT game_id, list(DISTINCT baseline_hash) AS known_hashes FROM old_baselines GROUP BY 1) USING (game_id)
    WHERE old_hash IS DISTINCT FROM new_hash
    UNION ALL BY NAME
    SELECT
        new_games.game_id,
        old_games.game_id AS old_game_id,
        coalesce(old_games.pulled_baseline_hash, old_games.baseline_hash) AS old_hash,
        coalesce(new_games.pulled_baseline_hash, new_games.baseline_hash) AS new_hash,
        'new version' AS cause
    FROM versions
    JOIN old_games ON old_games.game_id = versions.old
    JOIN new_games ON new_games.game_id = versions.new
    WHERE old_hash IS DISTINCT FROM new_hash
),

baselines AS (
    SELECT 'baseline' AS change, m.game_id AS subject, m.game_id, old.counts AS old, new.counts AS new, cause, was_in_force
    FROM moved_lists AS m
    LEFT JOIN lists AS old ON (old.game_id, old.baseline_hash) = (old_game_id, old_hash)
    LEFT JOIN lists AS new ON (new.game_id, new.baseline_hash) = (m.game_id, new_hash)
),

superseded AS (
    SELECT 'superseded' AS change, path AS subject, agent, r.game_id, versions.old, versions.new, 'new version' AS cause
    FROM new_recordings AS r
    JOIN versions ON versions.old = r.game_id
),

relabelled AS (
    SELECT 'agent' AS change, scorecard_id AS subject, new.agent, old.agent AS old, new.agent AS new, 'renamed' AS cause
    FROM new_scorecard_scores AS new
    JOIN old_scorecard_scores AS old USING (scorecard_id)
    WHERE old.agent <> new.agent
),

moved AS (
    SELECT
        scorecard_id,
        game_id,
        coalesce(new.agent, old.agent) AS agent,
        old.score AS old_score,
        new.score AS new_score,
        new.budget,
        CASE WHEN old.rules IS NULL THEN 'added' WHEN new.rules IS NULL THEN 'removed' END AS on_one_side,
        CASE WHEN on_one_side IS NOT NULL THEN [on_one_side] ELSE [
            CASE WHEN old.rules <> new.rules THEN 'rules' END,
            CASE WHEN old.budget IS DISTINCT FROM new.budget THEN 'budget' END,
            CASE WHEN old.baseline_hash IS DISTINCT FROM new.baseline_hash THEN 'baseline' END
        ] END AS own_causes
    FROM new_game_scores AS new
    FULL JOIN old_game_scores AS old USING (scorecard_id, game_id)
    WHERE round(old.score, 9) IS DISTINCT FROM round(new.score, 9)
),

old_plays AS (
    SELECT scorecard_id, game_id, list((recording_hash, run, level_actions) ORDER BY recording_hash, run) AS old_runs
    FROM old_runs SEMI JOIN moved USING (scorecard_id, game_id) GROUP BY ALL
),

new_plays AS (
    SELECT scorecard_id, game_id, list((recording_hash, run, level_actions) ORDER BY recording_hash, run) AS new_runs
    FROM new_runs SEMI JOIN moved USING (scorecard_id, game_id) GROUP BY ALL
),

remapped AS (
    SELECT DISTINCT scorecard_id
    FROM (
        SELECT source, scorecard_id FROM old_runs WHERE mapping_hash IS NOT NULL
        UNION SELECT source, scorecard_id FROM new_runs WHERE mapping_hash IS NOT NULL
    )
    JOIN (SELECT source, max(mapping_hash) AS old_hash FROM old_runs GROUP BY source) USING (source)
    JOIN (SELECT source, max(mapping_hash) AS new_hash FROM new_runs GROUP BY source) USING (source)
    WHERE old_hash IS DISTINCT FROM new_hash
),

game_moves AS (
    SELECT
        moved.* EXCLUDE (on_one_side, own_causes),
        list_filter(list_append(own_causes, CASE
            WHEN scorecard_id IN (FROM remapped) THEN 'mapping'
            WHEN on_one_side IS NULL AND old_runs IS DISTINCT FROM new_runs THEN 'recordings'
        END), lambda cause: cause IS NOT NULL) AS causes
    FROM moved
    LEFT JOIN old_plays USING (scorecard_id, game_id)
    LEFT JOIN new_plays USING (scorecard_id, game_id)
),

scores AS (
    SELECT 'game score' AS change, scorecard_id AS subject, * EXCLUDE (scorecard_id) FROM game_moves
    UNION ALL BY NAME
    SELECT
        'scorecard score' AS change,
        scorecard_id AS subject,
        coalesce(new.agent, old.agent) AS agent,
        old.score AS old_score,
        new.score AS new_score,
        new.unrecorded_runs,
        causes
    FROM new_scorecard_scores AS new
    FULL JOIN old_scorecard_scores AS old USING (scorecard_id)
    JOIN (SELECT scorecard_id, list_distinct(flatten(list(causes))) AS causes FROM game_moves GROUP BY ALL)
        USING (scorecard_id)
    WHERE round(old.score, 9) IS DISTINCT FROM round(new.score, 9)
)

SELECT change, subject, agent, game_id, old, new, cause, old_score, new_score, budget, unrecorded_runs, was_in_force
FROM (
    FROM versions
    UNION ALL BY NAME FROM arrivals
    UNION ALL BY NAME FROM baselines
    UNION ALL BY NAME FROM superseded
    UNION ALL BY NAME FROM relabelled
    UNION ALL BY NAME SELECT
        * EXCLUDE (causes),
        format('{:.3f}', old_score) AS old,
        format('{:.3f}', new_score) AS new,
        array_to_string(list_sort(causes), ', ') AS cause
    FROM scores
)
ORDER BY
    list_position(['new version', 'new game', 'baseline', 'superseded', 'agent', 'game score', 'scorecard score'], change),
    CASE WHEN change = 'baseline' THEN cause END DESC,
    subject,
    game_id
