"""How files become plays, scorecards and agents, by the rules in docs/reference/totals.md.

`files` sets each file beside its name. `sessions` finds the parts and copies of a play, `plays` ties cards and damaged
files to it, `passes` puts it on scorecards, and `agents` names those, unless `groups` does.
`handover` makes the SQL's rows of it all.
"""
