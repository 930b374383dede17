"""`explain` and `export`."""

COMMANDS = ()
