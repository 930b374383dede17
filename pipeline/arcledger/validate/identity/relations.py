"""How two plays that may be the same one stand to each other."""

from enum import Enum, auto
from typing import NamedTuple

import polars as pl
from polars import col

from arcledger.validate.contents import Play
from arcledger_schemas.domain import RESET

# Compared where both sides have them. Writers differ in what they keep.
_COMPARED = ("action", "x", "y", "state", "levels_completed", "frame_hash")
STEP_COLUMNS = ("recording_hash", "guid", "line", "timestamp", "is_ignored", *_COMPARED)
TELLING_STEPS = 20  # So many equal actions are no chance.


class Relation(Enum):
    COPY = auto()  # The second adds nothing to the first.
    CONTINUES = auto()  # One begins where the other ends, or overlaps its end.
    SEPARATE = auto()  # A later run of the same session.
    CONFLICT = auto()


class Steps(NamedTuple):
    play: Play
    rows: pl.DataFrame


def relate(fuller: Steps, other: Steps) -> Relation:
    earlier, later = sorted((fuller.play, other.play), key=lambda play: (play.started_at or 0, play.ended_at or 0))
    is_apart = _ends_before(earlier, later)
    starts_alike = start_alike(fuller.rows, other.rows)
    if starts_alike and (not is_apart or _is_telling(later, other.rows)):
        return Relation.COPY
    if by_time := _relate_by_time(fuller.rows, other.rows):
        return by_time
    if is_apart:
        return Relation.SEPARATE if later.opens_a_run else Relation.CONTINUES
    return Relation.CONFLICT


def start_alike(a: pl.DataFrame, b: pl.DataFrame) -> bool:
    """Whether one is the start of the other. Only some writers keep opening RESETs, and those that did nothing."""
    is_reset = col("action").eq_missing(RESET)
    for kept in ((~is_reset).cum_sum() > 0, ~is_reset):
        ours, theirs = (side.filter(kept & ~col("is_ignored")) for side in (a, b))
        if _agree(ours.head(len(theirs)), theirs.head(len(ours))):
            return True
    return False


def think_alike(a: pl.DataFrame, b: pl.DataFrame) -> bool:
    """A thought can be written after its actions, so a file that is cut short may have less of it."""
    pairs = zip(a["thought"].fill_null(""), b["thought"].fill_null(""), strict=False)
    return all(ours.startswith(theirs) or theirs.startswith(ours) for ours, theirs in pairs)


def _agree(a: pl.DataFrame, b: pl.DataFrame) -> bool:
    return not any((a[name] != b[name]).any() for name in _COMPARED)


def _ends_before(earlier: Play, later: Play) -> bool:
    if earlier.started_at is None or earlier.ended_at is None or later.started_at is None or later.ended_at is None:
        return False
    return earlier.ended_at <= later.started_at and earlier.started_at < later.ended_at


def _is_telling(later: Play, rows: pl.DataFrame) -> bool:
    """A client's and a server's clocks can disagree, but a later part can also begin with the same few actions."""
    has_many = rows["action"].n_unique() > 1 and len(rows) >= TELLING_STEPS
    return has_many or later.opens_a_run


def _relate_by_time(fuller: pl.DataFrame, other: pl.DataFrame) -> Relation | None:
    """Pieces that were cut from one file have its timestamps."""
    ours, theirs = fuller["timestamp"], other["timestamp"]
    if any(times.null_count() or times.n_unique() < len(times) for times in (ours, theirs)):
        return None
    is_shared = theirs.is_in(ours.implode())
    if not is_shared.any():
        return None
    if not _agree(fuller.filter(ours.is_in(theirs.implode())), other.filter(is_shared)):
        return Relation.CONFLICT
    if is_shared.all():
        return Relation.COPY
    is_within = theirs.filter(~is_shared).is_between(ours.min(), ours.max())
    return Relation.CONFLICT if is_within.any() else Relation.CONTINUES
