-- An agent's name grows when a relative arrives, so it is followed by its scorecards.
SELECT old.agent, min(new.agent) AS now
FROM old_scorecard_scores AS old
JOIN new_scorecard_scores AS new USING (scorecard_id)
WHERE old.agent NOT IN (SELECT agent FROM new_agent_scores) AND new.agent NOT IN (SELECT agent FROM old_agent_scores)
GROUP BY old.agent
HAVING count(DISTINCT new.agent) = 1
QUALIFY count(*) OVER (PARTITION BY now) = 1
