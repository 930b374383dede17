"""How files become plays, scorecards and agents, by the rules in docs/reference/totals.md.

`rules.identify` applies them in order, and names the module of each. `handover` makes the SQL's rows of the result.
"""
