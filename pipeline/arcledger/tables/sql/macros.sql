-- The score formula (RHAE) under each set of rules. Nothing else in the product computes a score.

CREATE MACRO level_weight(rules, level) AS CASE rules WHEN '2026-01' THEN 1 ELSE level END;

CREATE MACRO level_score(rules, baseline, actions, is_completed) AS CASE
    WHEN baseline IS NULL OR actions IS NULL THEN NULL
    WHEN NOT is_completed OR actions = 0 THEN 0
    WHEN rules = '2026-04' THEN least(115, pow(baseline / actions, 2) * 100)
    WHEN rules = '2026-03' THEN least(100, pow(baseline / actions, 2) * 100)
    WHEN rules = '2026-01' THEN least(100, baseline / actions * 100)
END;

-- The weighted mean of a list of {weight, score}, capped at the share of the weight that scored.
-- The cap can only bind where a level may score over 100. Sums over lists add in a fixed order.
-- A macro repeats its argument wherever it is named, so the list is worked out once and named `parts`.
CREATE MACRO pooled_score(levels) AS [
    least(
        list_sum([part.weight * part.score FOR part IN parts]),
        list_sum([100 * part.weight * (part.score > 0)::INT FOR part IN parts])
    ) / list_sum([part.weight FOR part IN parts])
    FOR parts IN [levels]
][1];

CREATE MACRO run_score(rules, baseline, level_actions, levels_completed) AS CASE
    WHEN level_actions IS NOT NULL AND levels_completed <= len(baseline) THEN pooled_score([
        {
            weight: level_weight(rules, number),
            score: level_score(rules, expected, coalesce(level_actions[number], 0), number <= levels_completed)
        }
        FOR expected, number IN baseline
    ])
END;

-- A level may take `budget` times its baseline, rounded up. One that took more is failed, and so is each one after it.
-- The product is rounded first, because 1.1 * 50 is a little over 55 in floating point.
CREATE MACRO levels_within_budget(budget, baseline, level_actions, levels_completed) AS CASE
    WHEN budget IS NULL THEN levels_completed
    WHEN levels_completed IS NOT NULL THEN least(levels_completed, list_position([
        level_actions[number] > ceil(round(budget * baseline[number], 9)) FOR number IN generate_series(1, len(baseline))
    ], true) - 1)
END;

-- The most that a run which completed so many levels can score, whatever its baseline.
CREATE MACRO score_cap(rules, levels_completed, levels) AS 100 * coalesce(
    list_sum([level_weight(rules, number) FOR number IN generate_series(1, least(levels_completed, levels))]), 0
) / list_sum([level_weight(rules, number) FOR number IN generate_series(1, levels)]);

-- The two ends of a mean over games, each given as {score, ceiling, passes}, when `strays` more plays are of unknown
-- games. At worst a stray is a 0 on a game of its own or among a game's passes. At best it lifts a game to 100.
CREATE MACRO total_score(games, strays) AS CASE WHEN list_count([game.score FOR game IN games]) > 0 THEN greatest(0, least(
    list_sum([game.score FOR game IN games]) / (len(games) + strays),
    (list_sum([game.score FOR game IN games]) - strays * list_max([game.score / (game.passes + 1) FOR game IN games]))
        / len(games)
)) END;

CREATE MACRO total_ceiling(games, strays) AS least(100, (
    list_sum([game.ceiling FOR game IN games]) + strays * list_max([100 - game.ceiling FOR game IN games])
) / len(games));

-- A restored step that had no time is in 1970, and so is one whose clock counts from the play's start.
CREATE MACRO as_date(moment) AS CASE WHEN year(moment) > 1970 THEN moment END;

-- An archive or a card that cannot be read may have held a play of each of the games.
CREATE MACRO strays_among(plays, games) AS coalesce(list_sum([
    if(regexp_matches(play, '(\.(zip|tar(\.\w+)?|t(gz|zst|xz|bz2))|/(benchmark|scorecard)\.json(\.\w+)?)$', 'i'), greatest(1, games), 1) FOR play IN plays
]), 0);

-- The 97.5th percentile of Student's t, by its series. From 2 degrees of freedom on, it is within 1% of the true one.
CREATE MACRO student_t(freedom) AS 1.95996 + (2.37227 + (2.8225 + (2.55585 + 1.58953 / freedom) / freedom) / freedom) / freedom;

-- Half of the 95% interval of a mean over games, each given as {passes, variance}. As in the gate's test over passes,
-- the games are fixed and vary independently. With fewer plays, the interval misses too often on skewed scores.
CREATE MACRO margin_of(games) AS CASE
    WHEN list_min([game.passes FOR game IN games]) < 3 OR list_sum([game.passes FOR game IN games]) < 50 THEN NULL
    WHEN list_sum([game.variance FOR game IN games]) < 1e-18 THEN 0
    ELSE sqrt(list_sum([game.variance FOR game IN games])) / len(games) * student_t(
        list_sum([game.variance FOR game IN games]) ** 2 / list_sum([game.variance ** 2 / (game.passes - 1) FOR game IN games])
    )
END;

CREATE MACRO lower_end(score, margin) AS CASE WHEN score + margin IS NOT NULL THEN greatest(0, score - margin) END;

-- A few passes tend to miss the rare high scores, so this end lies further out, by a ratio and not by a difference.
CREATE MACRO upper_end(score, ceiling, margin) AS CASE
    WHEN score + margin IS NOT NULL THEN least(100, ceiling + score * (exp(least(9, margin / greatest(score, 1e-9))) - 1))
END;

CREATE MACRO is_same_score(a, b) AS abs(a - b) < 1e-9;

CREATE MACRO hash_of_baseline(actions) AS CASE
    WHEN len(actions) > 0 THEN left(sha256(array_to_string(actions, ',')), 12)
END;

CREATE MACRO game_set_of(game_ids) AS left(sha256(array_to_string(list_sort(game_ids), ',')), 12);

-- Duck numbers the repeats of a game, as in `ls20-9607627b_0`, and counts each as a game of its own.
CREATE MACRO game_of(game_id) AS CASE WHEN game_id ~ '.+_\d+' THEN game_id ELSE split_part(game_id, '-', 1) END;
