"""`bundle` and `verify`."""

COMMANDS = ()
