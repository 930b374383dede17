"""The agents repository in 2025: `score` with no win key, and `full_reset` never set."""

from arcledger.read.writers.base import Writer

WRITER = Writer("agents-2025", lambda traits, _style: traits.says_score and not traits.has_win_levels)
