-- One row is a side that has a score and a rival on the same games.
WITH played AS (
    SELECT
        side,
        game_id,
        bool_and(baseline_hash IS NOT NULL) AS has_baseline,
        count(score) AS scored,
        list(coalesce(score, 0) ORDER BY pass) AS floors,
        list(score_ceiling ORDER BY pass) AS ceilings
    FROM ref('side_passes')
    GROUP BY side, game_id
),

agents AS (
    SELECT
        side,
        game_set_of(list(game_id)) AS game_set,
        list(floors ORDER BY game_id) FILTER (has_baseline) AS floors,
        list(ceilings ORDER BY game_id) FILTER (has_baseline) AS ceilings
    FROM played
    GROUP BY side
    HAVING sum(scored) > 0
),

rivals AS (
    SELECT list(side ORDER BY side) AS names, list(floors ORDER BY side) AS floors, list(ceilings ORDER BY side) AS ceilings
    FROM agents
    GROUP BY game_set
    HAVING count(*) > 1
)

-- `leaders_among` is in stats/leaders.py. It gives null for a side that its unknown plays leave unplaced.
SELECT unnest(names) AS agent, unnest(leaders_among(floors, ceilings)) AS is_leader FROM rivals
