"""Lists of actions with no results, which only a replay can score."""

from arcledger.read.writers.base import Writer

WRITER = Writer("actions-only", lambda traits, _style: not traits.has_outcomes)
