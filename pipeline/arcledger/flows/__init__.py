"""Prefect: thin flows and tasks over `sources` and `store`, and the schedule."""
