"""Choosing the runs that get a viewer, and gathering what each shows."""

from dataclasses import dataclass

from arcledger.report.frames import Clip
from arcledger.tables.database import Connection, Row, fetch

MOST_STEPS = 20_000  # A browser holds 4 KB a step.

# Each agent's best run of each game comes before any second best, and agents before people.
_CHOSEN_RUNS = """
    SELECT runs.*, has_frames
    FROM runs
    JOIN recordings USING (source, path)
    WHERE is_recorded
    ORDER BY
        runs.is_human,
        row_number() OVER (
            PARTITION BY runs.agent, runs.game_id
            ORDER BY score DESC NULLS LAST, has_frames DESC, actions DESC, path, run
        ),
        score DESC NULLS LAST, source, path, run
    LIMIT ?
"""
_STEPS = """
    SELECT line, action, x, y, state, level, levels_completed, is_counted, reasoning
    FROM steps WHERE recording_hash = ? AND run = ? ORDER BY line LIMIT ?
"""


@dataclass
class Viewer:
    run: Row
    steps: list[Row]
    is_cut: bool

    @property
    def clip(self) -> Clip | None:
        lines = tuple(step["line"] for step in self.steps)
        return Clip(self.run["recording_hash"], lines) if self.run["has_frames"] else None


def page_of_run(run: Row) -> str:
    return f"runs/{run['recording_hash'][:16]}-{run['run']}.html"


def choose_runs(tables: Connection, most: int) -> list[Row]:
    return fetch(tables, _CHOSEN_RUNS, most)


def viewer_of(tables: Connection, run: Row) -> Viewer:
    steps = fetch(tables, _STEPS, run["recording_hash"], run["run"], MOST_STEPS + 1)
    return Viewer(run, steps[:MOST_STEPS], len(steps) > MOST_STEPS)
