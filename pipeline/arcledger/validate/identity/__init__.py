"""How files become plays, scorecards and agents, by the rules in docs/reference/totals.md.

`files` sets each file beside its name. `sessions` finds the parts and copies of a play, `plays` ties cards and damaged
files to it, `passes` puts it on scorecards, and `statements` gathers what is said of those.
`endings` finds how each play ended, and `agents` names the scorecards, unless `groups` does.
`handover` makes the SQL's rows of it all.
"""
