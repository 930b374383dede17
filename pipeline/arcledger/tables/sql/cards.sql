-- One row is a file that speaks of a scorecard without being a recording.
FROM ref('in_card_files')
