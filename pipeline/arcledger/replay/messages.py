"""What passes between the ledger and the process that runs a game."""

import msgspec


class Move(msgspec.Struct, array_like=True):
    """A recorded step. What the recording does not state is None, and is not compared."""

    line: int
    guid: str | None
    action: str
    x: int | None
    y: int | None
    is_ignored: bool
    state: str | None
    levels_completed: int | None
    win_levels: int | None
    full_reset: bool | None
    frame_hash: str | None
    animation_hash: str | None
    timestamp: str | None
    reasoning: str | None


class Play(msgspec.Struct):
    game_id: str
    source: bytes
    class_name: str | None
    moves: list[Move]
    is_level_only: bool
    seconds_an_action: int
    default_guid: str
    output: str | None = None  # Where to write the recording with its frames.
    keeps_grids: bool = False


class Outcome(msgspec.Struct):
    failure: str | None = None  # The game did not run to the end.
    mismatch: str | None = None
    line: int | None = None
    animation_lines: list[int] = []
    last_result: str = ""
    last_grids: dict[int, bytes] = {}
    is_transient: bool = False  # The failure may be the machine's, as a time-out can be.
