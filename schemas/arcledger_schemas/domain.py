"""The fixed vocabulary of ARC-AGI-3."""

GRID_SIZE = 64
COLOURS = 16
MAX_LEVELS = 254  # The engine's own bound on levels_completed and win_levels.

STATES = ("NOT_PLAYED", "NOT_FINISHED", "WIN", "GAME_OVER")
END_STATES = ("WIN", "GAME_OVER")

# An action's position is its integer id.
ACTIONS = ("RESET", "ACTION1", "ACTION2", "ACTION3", "ACTION4", "ACTION5", "ACTION6", "ACTION7")
RESET = "RESET"
CLICK = "ACTION6"
UNDO = "ACTION7"

# What an action did. The first that fits is taken.
EFFECTS = ("reset", "progress", "loss", "none", "revisit", "change")
ENDINGS = ("won", "gave_up", "out_of_time", "cancelled", "playing", "empty")
