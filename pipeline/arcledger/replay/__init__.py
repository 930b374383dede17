"""Playing recordings through the official engine. This is the only code that runs a game's Python."""
