-- One row is a level whose baseline changed from one of its game's lists to the next.
WITH revisions AS (
    SELECT
        new.game,
        new.number - 1 AS change,
        old.release AS old_release,
        new.release AS new_release,
        old.game_id AS old_game_id,
        new.game_id AS new_game_id,
        old.baseline_hash AS old_baseline_hash,
        new.baseline_hash AS new_baseline_hash,
        unnest(generate_series(1, greatest(len(old.baseline_actions), len(new.baseline_actions)))) AS level,
        unnest(old.baseline_actions) AS old_actions,
        unnest(new.baseline_actions) AS new_actions
    FROM ref('baseline_lists') AS new
    JOIN ref('baseline_lists') AS old ON old.game = new.game AND old.number = new.number - 1
)

SELECT *, old_game_id = new_game_id AS is_same_version
FROM revisions
WHERE old_actions IS DISTINCT FROM new_actions
