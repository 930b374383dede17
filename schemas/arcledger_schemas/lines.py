"""The action lines of a recording, whichever program wrote them."""

import pandera.polars as pa
import polars as pl
from polars import col

from arcledger_schemas.domain import ACTIONS, CLICK, COLOURS, END_STATES, GRID_SIZE, MAX_LEVELS, RESET, STATES
from arcledger_schemas.rules import field, rule

_LEVELS = f"a whole number from 0 to {MAX_LEVELS}"
_PLAYED = ~col("is_ignored")
_IS_RESET = col("action").eq_missing(RESET)
_GAIN = col("levels_completed") - col("levels_before")


def _on_grid(name: str) -> pl.Expr:
    return col(name).is_between(0, GRID_SIZE - 1) & (col(name) == col(name).floor())


def _required(column: str, key: str, when: pl.Expr) -> object:
    return rule("invalid-field", ~when | col(column).is_not_null(), f"{key} is missing, expected it on every step")


class Line(pa.DataFrameModel):
    """One step, beside what the reader measured of its frame, its predecessor and its file.

    An action sent after the game ended (`is_ignored`) has no frame and no level counts, so most rules pass over it.
    """

    state: str = field("state", "one of " + ", ".join(STATES), isin=STATES, nullable=True)
    action: str = field("action_input.id", "RESET, ACTION1 to ACTION7, or 0 to 7", isin=ACTIONS, nullable=True)
    levels_completed: pl.Int32 = field("levels_completed", _LEVELS, in_range=(0, MAX_LEVELS), nullable=True)
    win_levels: pl.Int32 = field("win_levels", _LEVELS, in_range=(0, MAX_LEVELS), nullable=True)
    available_actions: str = field(
        "available_actions", "a list of ids from 0 to 7", str_matches=r"^\[([0-7](, [0-7])*)?\]$", nullable=True
    )

    has_game_id = _required("game_id", "game_id", col("file_game_id").is_not_null() | col("needs_game_id"))
    has_state = _required("state", "state", col("has_outcomes"))
    has_levels = _required("levels_completed", "levels_completed", col("has_outcomes"))
    has_action = _required("action", "action_input.id", ~col("has_lost_actions"))
    has_win_levels = _required("win_levels", "win_levels", col("file_win_levels").is_not_null() & _PLAYED)
    has_guid = _required("guid", "guid", col("session").is_not_null() & _PLAYED)
    has_timestamp = _required("timestamp", "timestamp", col("has_timestamps") & col("stray_timestamp").is_null())
    has_frame = _required("grids", "frame", col("session_has_frames") & _PLAYED)
    timestamp_parses = rule(
        "invalid-field",
        col("stray_timestamp").is_null(),
        "timestamp is {stray_timestamp!r:.60}, expected ISO 8601 such as 2026-04-14T09:30:00Z",
    )
    # The toolkit plays and counts a click that has no position at all.
    click_is_on_grid = rule(
        "invalid-field",
        (col("x").is_null() == col("y").is_null()) & _on_grid("x") & _on_grid("y"),
        f"{CLICK} is at x={{x}}, y={{y}}, expected two whole numbers from 0 to {GRID_SIZE - 1}",
    )

    frame_has_grids = rule("frame-shape", ~_PLAYED | (col("grids") > 0), "frame is empty, expected at least one grid")
    grid_height = rule(
        "frame-shape", col("rows") == GRID_SIZE, f"grid {{odd_grid}} has {{rows}} rows, expected {GRID_SIZE}"
    )
    grid_width = rule(
        "frame-shape",
        col("columns") == GRID_SIZE,
        f"grid {{odd_grid}} has a row of {{columns}} cells, expected {GRID_SIZE}",
    )
    cell_is_a_colour = rule(
        "frame-value",
        col("stray_cell").is_null(),
        f"a cell holds {{stray_cell}}, expected a whole number from 0 to {COLOURS - 1}",
    )

    one_game = rule(
        "mixed-games",
        ~_PLAYED | (col("game_id") == col("file_game_id")),
        "game_id is {game_id}, expected {file_game_id} as on the first step",
    )
    one_level_count = rule(
        "win-levels-changed",
        ~_PLAYED | (col("game_id") != col("file_game_id")) | (col("win_levels") == col("file_win_levels")),
        "win_levels is {win_levels}, expected {file_win_levels} as on the first step",
    )

    levels_rise_by_one = rule(
        "level-sequence",
        _GAIN <= 1,
        "levels_completed jumps from {levels_before} to {levels_completed}, expected one level at a time",
    )
    reset_gains_nothing = rule(
        "level-sequence",
        ~_IS_RESET | (_GAIN != 1),
        "a RESET raises levels_completed from {levels_before} to {levels_completed}, expected no gain",
    )
    only_full_reset_drops = rule(
        "level-sequence",
        (_GAIN >= 0) | (_IS_RESET & (col("levels_completed") == 0) & (col("full_reset") | ~col("has_reset_flags"))),
        "levels_completed drops from {levels_before} to {levels_completed}, expected a drop only at a full reset",
    )
    full_reset_starts_over = rule(
        "level-sequence",
        ~(_IS_RESET & col("full_reset")) | (col("levels_completed") == 0),
        "levels_completed is {levels_completed} after a full reset, expected 0",
    )
    win_is_the_last_level = rule(
        "level-sequence",
        ~_PLAYED
        | (col("game_id") != col("file_game_id"))
        | ((col("state") == "WIN") == (col("levels_completed") >= col("file_win_levels"))),
        "state is {state} with {levels_completed} of {file_win_levels} levels, expected WIN exactly at the last level",
    )
    levels_are_in_the_game = rule(
        "level-sequence",
        (col("game_id") != col("file_game_id")) | (col("levels_completed") <= col("file_win_levels")),
        "levels_completed is {levels_completed}, expected at most win_levels, {file_win_levels}",
    )

    end_is_followed_by_reset = rule(
        "actions-lost",
        _IS_RESET | col("has_lost_actions") | (col("is_ignored") == col("state_before").is_in(END_STATES)),
        "{action} gives {state} here after {state_before}, so a line before this one is missing",
    )
    time_runs_forwards = rule(
        "timestamp-order",
        col("timestamp") >= col("timestamp_before"),
        "timestamp is {timestamp}, expected none before the previous step's {timestamp_before}",
    )
