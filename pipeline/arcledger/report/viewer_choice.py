"""Choosing the runs that get a viewer."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from arcledger.report.addresses import RUN_ID
from arcledger.runtime.database import Connection, Row, fetch
from arcledger.runtime.errors import UsageError

MOST_LINES = 250_000  # Of one run. A browser holds them all in memory.
_MOST_MISFITS = 8  # One huge run must not shut out the rest, yet each misfit is packed in vain.

# Among equal scores, every agent and game has its turn before any has a second.
# `$2` says whether the runs with the ids in `$1` are wanted, or all the others.
_RUNS_BY_LOSS = f"""
    SELECT
        {RUN_ID} AS id, runs.recording_hash, run, runs.agent, runs.is_human, runs.game_id, path, has_frames,
        NOT has_frames OR writer = 'duck' AS lacks_grids,  -- Duck keeps only the last grid of each step.
        first_line, least(last_line, first_line + {MOST_LINES - 1}) AS last_line,
        last_line - first_line >= {MOST_LINES} AS is_cut, actions, resets, runs.levels_completed
    FROM runs
    JOIN (SELECT source, path, has_frames, writer FROM recordings) USING (source, path)
    WHERE is_recorded AND run = steps_run
    QUALIFY list_contains($1::TEXT[], id) = $2
    ORDER BY
        is_human,
        score NULLS LAST,
        row_number() OVER (PARTITION BY agent, game_id, score ORDER BY has_frames DESC, recording_hash, run),
        recording_hash,
        run
"""


class Fit(NamedTuple):
    chosen: list[Row]
    misfits: list[Row]  # Those that were tried and are too large.


def named_runs(tables: Connection, ids: Sequence[str]) -> list[Row]:
    runs = fetch(tables, _RUNS_BY_LOSS, ids, True) if ids else []
    if unknown := set(ids) - {run["id"] for run in runs}:
        raise UsageError(
            f"no recorded play has the id {min(unknown)}. An id is the first 16 digits of the recording's hash, "
            "a hyphen and the run's number."
        )
    return runs


def other_runs(tables: Connection, most: int | None, ids: Sequence[str]) -> list[Row]:
    """Those that lost the most points come first."""
    return fetch(tables, f"{_RUNS_BY_LOSS} LIMIT $3", ids, False, most)


def fit(runs: Iterable[Row], size_of: Callable[[Row], float], room: float) -> Fit:
    result = Fit([], [])
    for run in runs:
        if room <= 0 or len(result.misfits) == _MOST_MISFITS:
            break
        if (size := size_of(run)) <= room:
            result.chosen.append(run)
            room -= size
        else:
            result.misfits.append(run)
    return result
