"""Statistics of human plays."""

from typing import ClassVar

import polars as pl

from arcledger_schemas.tables import columns
from arcledger_schemas.tables.columns import Table, column, counts, optional, shared


class HumanPlays(Table):
    """A person's session, as its first run that went furthest."""

    game_id: str = shared("game_id")
    guid: str = shared("guid", nullable=True)
    recording_hash: str = shared("recording_hash")
    run: pl.Int32 = shared("run")
    is_win: bool = optional("Whether the person won.")
    levels_completed: pl.Int32 = shared("levels_completed", nullable=True)
    actions: pl.Int32 = column("The actions, by the file's card where it has one.")
    level_actions: pl.List = counts("The actions of each level.")
    score: float = columns.score("What the play would score as an agent's run.")
    played_game_id: str = shared("played_game_id", nullable=True)
    is_relabelled: bool = shared("is_relabelled")

    _references: ClassVar = {("recording_hash", "run"): "runs"}

    class Config:
        unique = ("game_id", "recording_hash", "run")


class HumanBaselines(Table):
    """A level of a game id that people played."""

    game_id: str = shared("game_id")
    level: pl.Int32 = shared("level")
    players: pl.Int32 = column("The people who completed it.")
    upper_median: pl.Int32 = optional("Their sorted counts at index `players // 2`, which is the 2026-04 rule.")
    second_best: pl.Int32 = optional("The count in the second-best winner's run, which is the 2026-03 rule.")
    baseline_actions: pl.Int32 = optional("The active baseline.")
    is_match: bool = optional("Whether the upper median equals it.")

    _references: ClassVar = {("game_id", "level"): "level_solvability"}

    class Config:
        unique = ("game_id", "level")


class Solvability(Table):
    """A game id that people played."""

    game_id: str = shared("game_id")
    plays: pl.Int32 = column("The human plays.")
    wins: pl.Int32 = column("Those that won.")
    is_admitted: bool = column("Whether at least two people solved it.")

    class Config:
        unique = ("game_id",)


class LevelSolvability(Table):
    """A level of a game id that people played."""

    game_id: str = shared("game_id")
    level: pl.Int32 = shared("level")
    reached: pl.Int32 = column("The plays that got to it.")
    completed: pl.Int32 = column("The plays that completed it.")
    completion_rate: float = optional("`completed / reached`. It is low where people get stuck.")

    _references: ClassVar = {("game_id",): "solvability"}

    class Config:
        unique = ("game_id", "level")


class HumanEfficiency(Table):
    """A level that a person completed."""

    game_id: str = shared("game_id")
    level: pl.Int32 = shared("level")
    guid: str = shared("guid", nullable=True)
    recording_hash: str = shared("recording_hash")
    run: pl.Int32 = shared("run")
    actions: pl.Int32 = column("The person's actions on the level.")
    cumulative_actions: pl.Int64 = column("The play's actions up to and including this level.")
    efficiency: float = optional("`baseline / actions`: 1 at the baseline, 2 for half as many actions.")

    _references: ClassVar = {("recording_hash", "run"): "human_plays"}

    class Config:
        unique = ("game_id", "level", "recording_hash", "run")
