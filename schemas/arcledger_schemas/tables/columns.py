"""The columns that several tables share, each defined once."""

from typing import Any, ClassVar

from arcledger_schemas.domain import STATES
from arcledger_schemas.rules import Rows, column, counts, optional, texts

__all__ = ["Table", "column", "counts", "optional", "score", "shared", "texts"]


def score(description: str, most: int = 100) -> Any:
    return optional(description, in_range=(0, most + 1e-9))


_SHARED: dict[str, tuple[str, dict[str, Any]]] = {
    "agent": (
        "Its family, followed by what tells it from others of that family.",
        {},
    ),
    "baseline_hash": ("The first 12 hex digits of the SHA-256 of the baseline's counts, joined by commas.", {}),
    "budget": ("The multiple of its baseline at which a level was taken as failed. Null without one.", {}),
    "cost_usd": ("The cost in US dollars, as far as the recordings state it. Null if they state none.", {}),
    "empty_games": ("How often a game was opened on a scorecard, and no action was taken in it.", {}),
    "family": (
        "Its group, else the source's label, else the agent on a card or in the file's name, else the source's name.",
        {},
    ),
    "game": ("The game, whatever its version, such as `ls20`.", {}),
    "game_id": ("The game and its version, such as `ls20-9607627b`.", {}),
    "guid": ("The session's id.", {}),
    "has_only_output_tokens": ("Whether `total_tokens` leaves out what was sent to the model, as Duck's does.", {}),
    "is_local_time": ("Whether `started_at` was stated without a time zone, as Duck's is.", {}),
    "high": ("The top of that interval. For a range, it lies as far above the ceiling.", {}),
    "low": ("The bottom of the score's 95% interval over passes. Null with too few plays.", {}),
    "is_best": ("Whether this is the run that gives its scorecard's score for the game id.", {}),
    "is_dirty": ("Whether the agent's code had uncommitted changes. Null where the files do not say.", {}),
    "is_finished": ("False if a pass was stopped, still goes on or has an interrupted play. Null if not stated.", {}),
    "is_interrupted": ("Whether its play crashed, lost its model or was stopped before its end.", {}),
    "is_replaced": ("Whether a resumed evaluation played its game again, so that it counts for no agent.", {}),
    "interrupted_plays": ("The plays that were interrupted, and that no other has replaced.", {}),
    "note": ("What was changed, in the words of its `arcledger.json`. An agent has those of all its passes.", {}),
    "is_human": ("Whether it comes from a source of human plays.", {}),
    "level": ("The level, from 1.", {"ge": 1}),
    "levels_completed": ("The number of levels completed.", {"ge": 0}),
    "line": ("The line in the file, from 1.", {"ge": 1}),
    "mapping_hash": ("The first 12 hex digits of the SHA-256 of the mapping that gave it, if one did.", {}),
    "path": ("The file: below its source in a ledger, else as given. One of its several plays follows a `#`.", {}),
    "played_game_id": ("The game id inside the actions, which is the version that was really played.", {}),
    "played_score": (
        "The score under the baselines and rules of its plays' own days. A play without a date takes today's.",
        {"in_range": (0, 100 + 1e-9)},
    ),
    "is_relabelled": ("Whether it was played on another version than `game_id` says.", {}),
    "recording_hash": ("The SHA-256 of the file's unpacked content. For a run known only from a card, the card's.", {}),
    "rules": ("The scoring rules: `2026-04`, `2026-03` or `2026-01`.", {}),
    "run": ("The run within its file, from 1. Another play with the same bytes goes on counting.", {"ge": 1}),
    "scorecard_id": ("The id of its card, else its folder and pass. Null for human plays.", {}),
    "score_ceiling": ("The most that the score could be, given what is unknown.", {"in_range": (0, 100 + 1e-9)}),
    "source": ("The source that the file came from.", {}),
    "state": ("The game's state.", {"isin": STATES}),
    "total_tokens": ("The tokens used, as far as the recordings state them. Null if they state none.", {}),
    "unrecorded_runs": ("Runs with actions that are in the total on a card's word, with no usable recording.", {}),
    "unscored_recordings": (
        "Recordings that were rejected or have no score. Each counts 0, unless a card has its counts.",
        {},
    ),
}


def shared(name: str, *, nullable: bool = False) -> Any:
    description, checks = _SHARED[name]
    return column(description, nullable=nullable, **checks)


class Table(Rows):
    """A table's docstring says what a row is. `Config.unique` is its key and its order."""

    _references: ClassVar[dict[tuple[str, ...], str]] = {}

    @classmethod
    def references(cls) -> dict[tuple[str, ...], str]:
        """The foreign keys: these columns, unless one is null, also stand in a row of that table."""
        return cls._references
