"""How files become plays, scorecards and agents. Content decides first, and names only add what it lacks.

In order: `files` sets each file beside its name, `sessions` finds parts, copies and conflicts (by `relations` and
`starts`), `homes` settles where a copied play belongs, `passes` places Duck's logs, `cards` ties cards to plays, and
`evaluations` gives each file its scorecard and agent.
"""
