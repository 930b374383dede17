"""Files, their problems and their steps."""

from typing import ClassVar

import polars as pl

from arcledger_schemas.domain import EFFECTS
from arcledger_schemas.tables.columns import Table, column, counts, optional, shared, texts


class Recordings(Table):
    """A recording file."""

    recording_hash: str = shared("recording_hash", nullable=True)
    source: str = shared("source")
    path: str = shared("path")
    writer: str = optional("The program that wrote it.")
    game_id: str = shared("game_id", nullable=True)
    scorecard_id: str = shared("scorecard_id", nullable=True)
    agent: str = shared("agent")
    is_human: bool = shared("is_human")
    status: str = column("`valid`, `warning` or `rejected`.", isin=("valid", "warning", "rejected"))
    lines: pl.Int32 = column("The number of its last line that is not blank.")
    bytes: pl.Int64 = column("Its unpacked size.")
    has_frames: bool = column("Whether it holds frames.")
    copy_of: str = optional("The path of the recording that is counted in its place.")
    played_game_id: str = shared("played_game_id", nullable=True)
    is_relabelled: bool = shared("is_relabelled")
    part_of: str = optional("For a later part of a split session, the path of the first, which stands for the whole.")
    continued_in: pl.List = texts("For that first part, the hashes of the later ones, in order.")
    derived_from: str = optional("For a file that `trim` or `replay --as` wrote, the hash of the original.")
    made_from: pl.List = texts("For a mapped log, Duck's history or a list of actions, the hashes of your files.")
    mapping_hash: str = shared("mapping_hash", nullable=True)

    class Config:
        unique = ("source", "path")


class Findings(Table):
    """A problem. A code that repeats in a file stands once, at its first line."""

    path: str = shared("path")
    line: pl.Int32 = optional("The line, from 1. Null for a problem with the whole file.", ge=1)
    code: str = column("The kind of problem, or the name of a team's own check.")
    severity: str = column("`error`, which rejects the file, or `warning`.", isin=("error", "warning"))
    message: str = column("What was found and what was expected.")
    fix: str = column("What to do about it.")
    occurrences: pl.Int32 = column("How often it occurs in the file.", ge=1)
    source: str = shared("source")

    class Config:
        unique = ("source", "path", "line", "code")


class Steps(Table):
    """An action line of a counted recording."""

    recording_hash: str = shared("recording_hash")
    line: pl.Int32 = shared("line")
    run: pl.Int32 = shared("run", nullable=True)
    timestamp: pl.Datetime = optional("When it was recorded, in UTC.")
    action: str = optional("`RESET` or `ACTION1` to `ACTION7`. Null where the writer lost it.")
    x: pl.Int32 = optional("The column of a click.")
    y: pl.Int32 = optional("The row of a click.")
    state: str = shared("state", nullable=True)
    level: pl.Int32 = optional("The level that the action is charged to.")
    levels_completed: pl.Int32 = optional("Levels completed after the action, carried over ignored actions.")
    is_counted: bool = optional("False for a full reset and for an action sent after the game ended.")
    available_actions: pl.List = counts("The ids of the actions on offer afterwards.")
    grids: pl.Int32 = optional("The number of grids in the frame. Null without frames.")
    frame_hash: str = optional("XXH3-64 of the last grid, as 4,096 bytes in row order.")
    reasoning: str = optional("The agent's reasoning, as JSON with sorted keys.")
    thought: str = optional("The plain text that led to the action, without prompts.")
    thought_line: pl.Int32 = optional("The line of the first step that this thought led to.")
    input_tokens: pl.Int64 = optional("The tokens sent to the model. A call counts on the first step that it led to.")
    output_tokens: pl.Int64 = optional("The tokens that the model wrote.")
    total_tokens: pl.Int64 = shared("total_tokens", nullable=True)
    cost_usd: float = shared("cost_usd", nullable=True)
    effect: str = optional("What the action did: " + ", ".join(f"`{name}`" for name in EFFECTS) + ".", isin=EFFECTS)
    follows_gap: bool = column("Whether the file shows that a line is missing just before this one.")

    _references: ClassVar = {("recording_hash",): "recordings"}

    class Config:
        unique = ("recording_hash", "line")


class Cards(Table):
    """A file that speaks of a scorecard without being a recording."""

    source: str = shared("source")
    path: str = shared("path")
    scorecard_id: str = shared("scorecard_id")
    kind: str = column("`scorecard` for counts, or `config` for an evaluation's settings.")

    class Config:
        unique = ("source", "path", "scorecard_id")


class Pulls(Table):
    """A file that was taken into a ledger's store."""

    pull: pl.Int32 = column("Rises with each file.")
    pulled_at: pl.Datetime = optional("When, in UTC. Null for what a store of format 1 held.")
    kind: str = column("`recording`, `scorecard`, `config`, `metadata` or `game-source`.")
    source: str = shared("source")
    path: str = shared("path")
    sha256: str = column("The hash under which its content is stored.")

    class Config:
        unique = ("pull",)
