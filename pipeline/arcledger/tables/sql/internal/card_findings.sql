-- One row is a run on which a card and the ledger disagree, or that only a card knows, or a play with no action.
SELECT
    source,
    path,
    line,
    'scorecard-mismatch' AS code,
    concat(
        game_id,
        ' level ' || level,
        CASE
            WHEN official_actions IS NULL THEN ' has a run of ' || recounted_actions || ' actions, expected none'
            WHEN level IS NOT NULL AND official_level_actions IS NOT NULL THEN concat(
                ' has ', coalesce(recounted_level_actions[level], 0),
                ' actions, expected ', coalesce(official_level_actions[level], 0)
            )
            WHEN official_actions <> recounted_actions OR (recounted_actions IS NULL AND cause LIKE 'missing%')
                THEN concat(' has ', coalesce(recounted_actions, 0), ' actions, expected ', official_actions)
            WHEN cause LIKE 'other counts%' THEN ' has other resets or levels than expected'
            ELSE concat(' scores ', round(recounted_score, 4), ', expected ', round(official_score, 4))
        END,
        ' as on the official card (', cause, ')'
    ) AS message,
    NULL AS severity
FROM ref('reconciliation')
WHERE NOT is_match AND NOT is_human AND is_of_its_day IS NOT TRUE

UNION ALL

SELECT
    source,
    path,
    card.line,
    CASE
        WHEN games.game_id IS NULL THEN 'version-unknown'
        WHEN baseline_hash IS NULL THEN 'baseline-missing'
        WHEN card.levels_completed > levels THEN 'level-count-mismatch'
        WHEN card.level_actions IS NULL OR card.levels_completed IS NULL THEN 'actions-lost'
        WHEN is_superseded THEN 'version-superseded'
    END AS code,
    card.game_id || ' on the card ' || CASE code
        WHEN 'version-unknown' THEN 'is in no metadata and no published release, expected a known game id'
        WHEN 'baseline-missing' THEN 'has no baseline under `' || getvariable('baselines') || '`, expected one'
        WHEN 'level-count-mismatch' THEN concat('has ', card.levels_completed, ' levels, expected at most ', levels)
        WHEN 'actions-lost' THEN 'has only a total and no recording, expected its actions by level'
        ELSE 'is not the current version'
    END,
    CASE WHEN code = 'level-count-mismatch' THEN 'warning' END
FROM ref('paired_runs')
LEFT JOIN ref('games') ON games.game_id = card.game_id
WHERE recount IS NULL AND code IS NOT NULL

UNION ALL

SELECT
    source,
    path,
    card_line,
    'recording-missing',
    concat('a play of ', game_id, ' has no usable recording, expected one; the card''s ', actions, ' actions are taken'),
    NULL
FROM ref('runs')
WHERE NOT is_recorded AND actions > 0

UNION ALL

SELECT
    min(source),
    min(path),
    coalesce(min(first_line), min(card_line)),
    'empty-play',
    concat('a play of ', min(game_id), ' has no counted action, expected at least one'),
    NULL
FROM ref('runs')
WHERE NOT is_human AND is_replaced IS NOT TRUE
GROUP BY play_key
HAVING bool_and(coalesce(ending = 'empty', false))

UNION ALL

SELECT
    min(source),
    min(path),
    coalesce(max(last_line), min(card_line)),
    'play-interrupted',
    concat(
        'a play of ', min(game_id), ' was interrupted at action ', sum(actions), ' (',
        coalesce(min(end_note), if(bool_or(has_crashed), 'it crashed', NULL), min(nullif(ending, 'empty')), 'its pass did not finish'),
        '), expected it to reach its end'
    ),
    NULL
FROM ref('runs')
WHERE is_interrupted AND NOT is_replaced
GROUP BY play_key
