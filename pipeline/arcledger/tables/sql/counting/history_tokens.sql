-- One row is a run whose log states no tokens, with those that Duck's history gives for each of its actions.
SELECT recording_hash, run, card.tokens_by_action
FROM ref('paired_runs')
WHERE len(card.tokens_by_action) = recount.actions AND recount.total_tokens IS NULL
