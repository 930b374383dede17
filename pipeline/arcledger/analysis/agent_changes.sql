-- Each agent's score in two builds. `old_*` and `new_*` are their tables.
WITH renamed AS (
    -- An agent's name grows when a relative arrives, so it is followed by its scorecards.
    SELECT old.agent, min(new.agent) AS now
    FROM old_scorecard_scores AS old
    JOIN new_scorecard_scores AS new USING (scorecard_id)
    WHERE old.agent NOT IN (SELECT agent FROM new_agent_scores) AND new.agent NOT IN (SELECT agent FROM old_agent_scores)
    GROUP BY old.agent
    HAVING count(DISTINCT new.agent) = 1
    QUALIFY count(*) OVER (PARTITION BY now) = 1
),

earlier AS (SELECT coalesce(now, agent) AS agent, mean_score FROM old_agent_scores LEFT JOIN renamed USING (agent))

SELECT
    agent,
    earlier.mean_score AS before,
    later.mean_score AS after,
    round(after - before, 9) AS difference,
    CASE WHEN earlier.agent IS NULL THEN 'added' WHEN later.agent IS NULL THEN 'removed' END AS cause
FROM earlier
FULL JOIN new_agent_scores AS later USING (agent)
ORDER BY agent
