"""The plays that a mapping gives. Nothing in their lines shows this, so it claims no file."""

from arcledger.read.writers.base import Writer

WRITER = Writer("mapping", lambda _traits, _style: False)
