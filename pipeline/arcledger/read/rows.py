"""Gathering decoded steps into columns."""

from functools import lru_cache
from typing import Any

import polars as pl

from arcledger.read.frames import NO_FRAME, Frame
from arcledger.read.steps import ActionData, Step
from arcledger.read.timestamps import parse_timestamps
from arcledger_schemas.domain import ACTIONS, CLICK

_ACTION_NAMES: dict[int | str | None, str | None] = {None: None} | {
    spelling: name for number, name in enumerate(ACTIONS) for spelling in (number, str(number), name, name.lower())
}
_NO_DATA = ActionData()
_FRAME_COLUMNS = {
    "grids": pl.Int32,
    "rows": pl.Int32,
    "columns": pl.Int32,
    "odd_grid": pl.Int32,
    "stray_cell": pl.String,
    "frame_hash": pl.String,
    "animation_hash": pl.String,
}


@lru_cache(maxsize=1024)
def _available_text(ids: tuple[int | str, ...] | None) -> str | None:
    """Kept as text, which polars builds far faster than lists."""
    if ids is None:
        return None
    return str([ACTIONS.index(name) if (name := _ACTION_NAMES.get(id_)) else id_ for id_ in ids])


def to_rows(files: list[int], decoded: list[tuple[int, Step, Frame]]) -> pl.DataFrame:
    """One row a step. `files` gives each step's input, by its number."""
    data = [step.data for _, step, _ in decoded]
    actions: list[Any] = [step.action_input for step in data]
    details = [action.data or _NO_DATA for action in actions]
    frames = [frame for _, _, frame in decoded]
    timestamps = pl.Series("timestamp_text", [step.timestamp for _, step, _ in decoded], pl.String)
    rows = pl.DataFrame(
        [
            pl.Series("file", files, pl.Int32),
            pl.Series("line", [number for number, _, _ in decoded], pl.Int32),
            timestamps,
            parse_timestamps(timestamps).alias("timestamp"),
            pl.Series("game_id", [step.game_id or None for step in data], pl.String),
            pl.Series("guid", [step.guid or None for step in data], pl.String),
            pl.Series("state", [step.state for step in data], pl.String),
            pl.Series("levels_completed", [step.levels_completed for step in data], pl.Int32),
            pl.Series("score", [step.score for step in data], pl.Int32),
            pl.Series("win_levels", [s.win_score if s.win_levels is None else s.win_levels for s in data], pl.Int32),
            pl.Series("full_reset", [step.full_reset is True for step in data], pl.Boolean),
            pl.Series("available_actions", [_available_text(step.available_actions) for step in data], pl.String),
            pl.Series("action", [_action_name(action.id) for action in actions], pl.String),
            pl.Series("is_action_named", [type(action.id) is str for action in actions], pl.Boolean),
            pl.Series("reasoning", [action.reasoning for action in actions], pl.String),
            pl.Series("action_game_id", [detail.game_id or None for detail in details], pl.String),
            pl.Series("x", [detail.x for detail in details], pl.Float64),
            pl.Series("y", [detail.y for detail in details], pl.Float64),
        ]
    )
    is_frameless = all(frame is NO_FRAME for frame in frames)
    return rows.with_columns(
        *(
            pl.lit(None, dtype).alias(name) if is_frameless else pl.Series(name, [f[index] for f in frames], dtype)
            for index, (name, dtype) in enumerate(_FRAME_COLUMNS.items())
        ),
        pl.when(pl.col("action") == CLICK).then(pl.col("x", "y")),
        levels_completed=pl.coalesce("levels_completed", "score"),
        says_score=pl.col("levels_completed").is_null() & pl.col("score").is_not_null(),
        game_id=pl.when(pl.col("state").is_null()).then(pl.coalesce("game_id", "action_game_id")).otherwise("game_id"),
    ).drop("score")


@lru_cache(maxsize=1024)
def _action_name(id_: int | str | None) -> str | None:
    """An unknown id is kept, for the schema to refuse."""
    return _ACTION_NAMES.get(id_, str(id_))
