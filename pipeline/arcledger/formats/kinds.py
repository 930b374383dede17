"""The kinds of file that arcledger takes in."""

from typing import Literal

# A `log` is a file for a mapping, a `scorecard` holds cards, and a `config` holds settings or an `arcledger.json`.
Kind = Literal["recording", "log", "scorecard", "config", "metadata", "game-source"]
ENVIRONMENT_KINDS = ("metadata", "game-source")
