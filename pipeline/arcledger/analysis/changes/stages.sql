-- One row is a game of an agent at one stage of a change. Each stage takes in one more cause:
-- 0 is as before, 1 has the new baselines, 2 the new rules, 3 the new versions, and 4 the new plays.
WITH given AS (
    SELECT stage, if(stage < 4, coalesce(now, side), side) AS agent, games.* EXCLUDE (stage, side)
    FROM given_stages AS games
    LEFT JOIN renamed ON renamed.agent = side
),

reversioned AS (
    SELECT later.*
    FROM (FROM given WHERE stage = 4) AS later
    JOIN (FROM given WHERE stage = 2) AS earlier USING (agent, game)
    WHERE list_sort(later.game_ids) <> list_sort(earlier.game_ids)
)

SELECT {stage: stage, agent: agent} AS side, *
FROM (
    FROM given
    UNION ALL SELECT * REPLACE (3 AS stage) FROM reversioned
    UNION ALL SELECT * REPLACE (3 AS stage) FROM (FROM given WHERE stage = 2) ANTI JOIN reversioned USING (agent, game)
)
