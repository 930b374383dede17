"""Gathering decoded steps into columns."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcledger.read.frames import NO_FRAME
from arcledger.read.step_shapes import ActionData, Decoded, Repeats
from arcledger.read.timestamps import parse_timestamps
from arcledger_schemas.domain import ACTIONS, CLICK

_ACTION_NAMES: dict[int | str | None, str | None] = {None: None} | {
    spelling: name for number, name in enumerate(ACTIONS) for spelling in (number, str(number), name, name.lower())
}
_NO_DATA = ActionData()
_PENDING_STEPS, _PENDING_LINES = 10_000, 100_000
_FRAME_COLUMNS = {
    **dict.fromkeys(("grids", "rows", "columns", "odd_grid"), pl.Int32),
    **dict.fromkeys(("stray_cell", "frame_hash", "animation_hash"), pl.String),
}
_COLUMNS = {
    **dict.fromkeys(("levels_completed", "score", "win_levels", "win_score"), pl.Int32),
    **dict.fromkeys(("game_id", "guid", "state", "available_actions"), pl.String),
    **dict.fromkeys(("action", "reasoning", "action_game_id"), pl.String),
    **dict.fromkeys(("full_reset", "is_action_named"), pl.Boolean),
    **dict.fromkeys(("x", "y"), pl.Float64),
    **_FRAME_COLUMNS,
}
_UNFOLDED: dict[str, Any] = {
    "file": pl.Int32,
    "line": pl.Int32,
    "timestamp": pl.Datetime("us"),
    "stray_timestamp": pl.String,
    **{name: dtype for name, dtype in _COLUMNS.items() if name not in {"score", "win_score"}},
    "says_score": pl.Boolean,
}


class Folded(NamedTuple):
    """Rows in two parts, so that what many lines share is built and sent only once. Empty columns are left out."""

    lines: pl.DataFrame  # Each with its file, number, time and click, and the index of its row in `steps`.
    steps: pl.DataFrame


def unfold(parts: Sequence[Folded]) -> pl.DataFrame:
    """One row a line. The parts are joined first, since at full width each copy of a batch is tens of megabytes."""
    firsts = accumulate((len(part.steps) for part in parts), initial=0)
    numbered = [part.lines.with_columns(part.lines["step"] + first) for part, first in zip(parts, firsts, strict=False)]
    lines = pl.concat(numbered, how="diagonal", rechunk=True)
    steps = pl.concat([part.steps for part in parts], how="diagonal", rechunk=True)
    rows = lines.hstack(steps[lines["step"]])
    return rows.select(name if name in rows else pl.lit(None, dtype).alias(name) for name, dtype in _UNFOLDED.items())


class Rows:
    """Takes steps a block at a time, while they are still in the processor's cache."""

    def __init__(self) -> None:
        self._columns: dict[str, list[Any]] = defaultdict(list)
        self._blocks: list[tuple[int, ...]] = []  # Each one's file, its lines and moves, and its first move and step.

    @property
    def is_full(self) -> bool:
        """As Python objects, rows take several times the memory of columns."""
        return len(self._columns["state"]) >= _PENDING_STEPS or len(self._columns["line"]) >= _PENDING_LINES

    def add(self, file: int, decoded: Decoded) -> None:
        columns, count = self._columns, len(decoded.steps)
        repeats = decoded.repeats or _without_repeats(decoded)
        self._blocks.append((file, len(repeats.moves), len(repeats.steps), len(columns["step"]), len(columns["state"])))
        columns["line"] += decoded.lines
        columns["timestamp"] += repeats.times
        columns["move"] += repeats.moves
        columns["step"] += repeats.steps
        columns["move_x"] += repeats.xs
        columns["move_y"] += repeats.ys
        data = [step.data for step in decoded.steps]
        actions: list[Any] = [step.action_input for step in data]
        details = [action.data or _NO_DATA for action in actions]
        ids = [action.id for action in actions]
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
        for index, name in enumerate(_FRAME_COLUMNS):
            columns[name] += [frame[index] for frame in decoded.frames] or [NO_FRAME[index]] * count

    def take(self) -> Folded:
        """The steps added since the last call."""
        columns, self._columns = self._columns, defaultdict(list)
        files, line_counts, move_counts, first_moves, first_steps = np.array(self._blocks, np.int32).reshape(-1, 5).T
        self._blocks = []
        steps = _steps_of(columns)
        moves = _moves_of(columns, steps, _indices(columns["step"], first_steps.repeat(move_counts)))
        texts = _series("timestamp", columns["timestamp"], pl.String)
        times = parse_timestamps(texts)
        lines = moves[_indices(columns["move"], first_moves.repeat(line_counts))].with_columns(
            file=files.repeat(line_counts),
            line=pl.Series(columns["line"], dtype=pl.Int32),
            timestamp=times,
            stray_timestamp=texts.set(times.is_not_null(), None) if times.null_count() else texts.clear(len(texts)),
        )
        return Folded(_without_empty(lines), _without_empty(steps.drop("score", "win_score", "x", "y")))


def _steps_of(columns: dict[str, list[Any]]) -> pl.DataFrame:
    return pl.DataFrame([_series(name, columns[name], dtype) for name, dtype in _COLUMNS.items()]).with_columns(
        levels_completed=pl.coalesce("levels_completed", "score"),
        win_levels=pl.coalesce("win_levels", "win_score"),
        says_score=pl.col("levels_completed").is_null() & pl.col("score").is_not_null(),
        game_id=pl.coalesce("game_id", pl.when(pl.col("state").is_null()).then("action_game_id")),
    )


def _moves_of(columns: dict[str, list[Any]], steps: pl.DataFrame, step: pl.Series) -> pl.DataFrame:
    def coordinate(name: str) -> pl.Expr:
        cut_out = _series(name, columns[f"move_{name}"], pl.Float64)
        return pl.when(pl.col("action") == CLICK).then(pl.coalesce(cut_out, name))

    return steps.select("action", "x", "y")[step].select(step=step, x=coordinate("x"), y=coordinate("y"))


def _indices(within_blocks: list[int], firsts: NDArray[np.int32]) -> pl.Series:
    return pl.Series(within_blocks, dtype=pl.Int32) + pl.Series(firsts)


def _without_empty(rows: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([column for column in rows if not 0 < len(column) == column.null_count()])


def _without_repeats(decoded: Decoded) -> Repeats:
    times = [None if (time := step.timestamp) is None else str(time) for step in decoded.steps]
    each, nulls = range(len(times)), [None] * len(times)
    return Repeats(times, each, each, nulls, nulls)


def _series(name: str, values: list[Any], dtype: Any) -> pl.Series:
    # Many columns are all null, and polars would search such a list for a value before converting it.
    if values and values[0] is None and values.count(None) == len(values):
        return pl.Series(name, dtype=dtype).clear(len(values))
    return pl.Series(name, values, dtype)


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
