"""Gathering decoded steps into columns."""

from collections import defaultdict
from functools import lru_cache
from typing import Any

import polars as pl
from polars import col

from arcledger.formats.step_shapes import ActionData, Decoded
from arcledger.read.timestamps import parse_timestamps
from arcledger_schemas.domain import ACTIONS, CLICK

_ACTION_NAMES: dict[int | str | None, str | None] = {None: None} | {
    spelling: name for number, name in enumerate(ACTIONS) for spelling in (number, str(number), name, name.lower())
}
_NO_DATA = ActionData()
_PENDING_STEPS = 10_000
_FRAME_COLUMNS = {
    **dict.fromkeys(("grids", "rows", "columns", "odd_grid"), pl.Int32),
    **dict.fromkeys(("stray_cell", "frame_hash", "animation_hash"), pl.String),
}
_COLUMNS = {
    **dict.fromkeys(("file", "line", "levels_completed", "score", "win_levels", "win_score"), pl.Int32),
    **dict.fromkeys(("timestamp", "game_id", "guid", "state", "available_actions"), pl.String),
    **dict.fromkeys(("action", "reasoning", "action_game_id"), pl.String),
    **dict.fromkeys(("full_reset", "is_action_named"), pl.Boolean),
    **dict.fromkeys(("x", "y"), pl.Float64),
    **_FRAME_COLUMNS,
}


class Rows:
    """Takes steps a block at a time, while they are still in the processor's cache."""

    def __init__(self) -> None:
        self._columns: dict[str, list[Any]] = defaultdict(list)

    @property
    def is_full(self) -> bool:
        """As Python objects, rows take several times the memory of columns."""
        return len(self._columns["line"]) >= _PENDING_STEPS

    def add(self, file: int, decoded: Decoded) -> None:
        columns, count, earlier = self._columns, len(decoded.steps), len(self._columns["line"])
        data = [step.data for step in decoded.steps]
        actions: list[Any] = [step.action_input for step in data]
        details = [action.data or _NO_DATA for action in actions]
        ids = [action.id for action in actions]
        columns["file"] += [file] * count
        columns["line"] += decoded.lines
        columns["timestamp"] += [None if (time := step.timestamp) is None else str(time) for step in decoded.steps]
        columns["game_id"] += [step.game_id or None for step in data]
        columns["guid"] += [step.guid or None for step in data]
        columns["state"] += [step.state for step in data]
        columns["levels_completed"] += [step.levels_completed for step in data]
        columns["score"] += [step.score for step in data]
        columns["win_levels"] += [step.win_levels for step in data]
        columns["win_score"] += [step.win_score for step in data]
        columns["full_reset"] += [step.full_reset is True for step in data]
        columns["available_actions"] += map(_available_text, [step.available_actions for step in data])
        columns["action"] += map(_action_name, ids)
        columns["is_action_named"] += [type(id_) is str for id_ in ids]
        columns["reasoning"] += [action.reasoning for action in actions]
        columns["action_game_id"] += [detail.game_id or None for detail in details]
        columns["x"] += [detail.x for detail in details]
        columns["y"] += [detail.y for detail in details]
        for index, name in enumerate(_FRAME_COLUMNS) if decoded.frames else ():
            columns[name] += [None] * (earlier - len(columns[name])) + [frame[index] for frame in decoded.frames]

    def take(self) -> pl.DataFrame:
        """The steps added since the last call."""
        columns, self._columns = self._columns, defaultdict(list)
        count = len(columns["line"])
        rows = pl.DataFrame([_series(name, columns[name], dtype, count) for name, dtype in _COLUMNS.items()])
        times = parse_timestamps(rows["timestamp"])
        return rows.with_columns(
            pl.when(col("action") == CLICK).then(col("x", "y")),
            timestamp=times,
            stray_timestamp=pl.when(times.is_null()).then("timestamp"),
            levels_completed=pl.coalesce("levels_completed", "score"),
            win_levels=pl.coalesce("win_levels", "win_score"),
            says_score=col("levels_completed").is_null() & col("score").is_not_null(),
            game_id=pl.coalesce("game_id", pl.when(col("state").is_null()).then("action_game_id")),
        ).drop("score", "win_score")


def _series(name: str, values: list[Any], dtype: Any, count: int) -> pl.Series:
    """The steps after the last frame have no values in its columns."""
    # Many columns are all null, and polars would search such a list for a value before converting it.
    if not values or (values[0] is None and values.count(None) == len(values)):
        return pl.Series(name, dtype=dtype).clear(count)
    return pl.Series(name, values + [None] * (count - len(values)) if len(values) < count else values, dtype)


@lru_cache(maxsize=1024)
def _available_text(ids: tuple[int | str, ...] | None) -> str | None:
    """Kept as text, which polars builds far faster than lists."""
    if ids is None:
        return None
    return str([ACTIONS.index(name) if (name := _ACTION_NAMES.get(id_)) else id_ for id_ in ids])


@lru_cache(maxsize=1024)
def _action_name(id_: int | str | None) -> str | None:
    """An unknown id is kept, for the schema to refuse."""
    return _ACTION_NAMES.get(id_, str(id_))
