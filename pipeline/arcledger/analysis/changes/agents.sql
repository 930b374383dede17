-- One row is an agent in either state, with its change of score split by cause.
WITH earlier AS (
    SELECT coalesce(now, agent) AS agent, mean_score, score_ceiling, is_leader
    FROM old_agent_scores
    LEFT JOIN renamed USING (agent)
),

stages AS (
    SELECT
        side.agent AS agent,
        list(coalesce(score, 0) ORDER BY side.stage) AS scores,
        list((round(score, 9), round(score_ceiling, 9)) ORDER BY side.stage) AS ranges
    FROM side_totals
    GROUP BY ALL
    HAVING count(*) = 5
)

SELECT
    agent,
    earlier.mean_score AS before,
    later.mean_score AS after,
    round(after - before, 9) AS difference,
    round(scores[2] - scores[1], 9) + 0 * difference AS by_baselines,
    round(scores[3] - scores[2], 9) + 0 * difference AS by_rules,
    round(scores[4] - scores[3], 9) + 0 * difference AS by_versions,
    -- It also holds what an earlier release counted in another way.
    round(after - before - (scores[4] - scores[1]), 9) AS by_plays,
    coalesce(earlier.score_ceiling, before) AS ceiling_before,
    later.score_ceiling AS ceiling_after,
    CASE WHEN earlier.agent IS NULL THEN ['added'] WHEN later.agent IS NULL THEN ['removed'] ELSE [
        cause FOR cause, stage IN ['baseline', 'rules', 'version', 'plays']
        IF ranges[stage] IS DISTINCT FROM ranges[stage + 1] OR (cause = 'plays' AND by_plays <> 0)
    ] END AS causes,
    earlier.is_leader AS was_leader,
    later.is_leader
FROM earlier
FULL JOIN new_agent_scores AS later USING (agent)
LEFT JOIN stages USING (agent)
ORDER BY round(abs(after - before), 6) DESC NULLS LAST, agent
