"""Failures that are not findings."""


class LedgerError(Exception):
    """The work cannot go on. The message says why and what to do."""


class UsageError(LedgerError):
    """A wrong argument or parameter, or nothing to read."""
