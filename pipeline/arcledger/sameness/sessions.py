"""Whether two validated files hold copies of one play, or parts of it."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import msgspec
import polars as pl
from polars import col

from arcledger.formats.cards import CardRun
from arcledger_schemas.domain import RESET

# What two files of one play are compared by, where both have it. Writers differ in what they keep.
COMPARED = ("action", "x", "y", "state", "levels_completed", "frame_hash")


class Session(msgspec.Struct):
    """What one guid played in one file."""

    guid: str | None
    first_line: int
    actions: int  # Its steps, less an opening RESET and those sent after the game had ended.
    started_at: int | None  # In microseconds.
    ended_at: int | None
    opens_with_reset: bool
    first_levels: int | None  # Completed after its first step.
    last_levels: int | None
    ends_in_a_win: bool
    trace: bytes = b""  # Without a guid: a short hash of each step and thought, by which copies are found.
    is_distinctive: bool = False  # The trace has a thought or a time, which no other play would repeat.


class Steps(NamedTuple):
    """A session with its steps. Those are needed only where two files with one guid differ in their bytes."""

    session: Session
    file_hash: str | None
    rows: pl.DataFrame


def is_copy(ours: Steps, theirs: Steps) -> bool:
    """Of two with one guid. Otherwise they part ways."""
    return ours.file_hash == theirs.file_hash or _start_alike(ours, theirs) or lies_within(ours, theirs)


def lies_within(part: Steps, whole: Steps) -> bool:
    starts_later = (whole.session.started_at or 0) <= (part.session.started_at or 0)
    ends_earlier = (part.session.ended_at or 0) <= (whole.session.ended_at or 0)
    return starts_later and ends_earlier and _share_lines(part, whole)


def continues(part: Steps, first: Steps, last: Steps) -> bool:
    """Whether it is the next part of a play whose parts so far run from `first` to `last`."""
    session = part.session
    overlaps = (session.started_at or 0) < (last.session.ended_at or 0) or session.ended_at == last.session.started_at
    if overlaps:
        return _share_lines(part, last)
    if session.opens_with_reset:
        # Two clocks can disagree, so a file that begins the game again may be another writer's copy.
        begins_again = not session.first_levels and first.session.opens_with_reset and _start_alike(part, first)
        return not begins_again
    return (session.first_levels or 0) >= (last.session.last_levels or 0)


def is_start_of(session: Session, longer: Session) -> bool:
    """Of two without a guid."""
    return longer.trace.startswith(session.trace)


def is_copy_without_guid(session: Session, longer: Session, *, is_same_duck_play: bool) -> bool:
    """A scripted agent repeats itself, so equal actions prove nothing. Duck plays a game once in each pass of a run."""
    return is_start_of(session, longer) and (session.is_distinctive or is_same_duck_play)


def are_of_two_plays(ours: CardRun | None, theirs: CardRun | None) -> bool:
    """Of the cards beside two copies of a Duck log. If so, one log was only left in a folder that was used again."""
    if not (ours and theirs and ours.started_at and theirs.started_at):
        return False
    return ours.started_at != theirs.started_at and ours.level_actions != theirs.level_actions


def can_be_told_from_copies(sessions: Sequence[Session], runs: Sequence[CardRun]) -> bool:
    """Whether a play with these sessions and card runs would have been joined with any copy of it."""
    return any(each.guid or each.is_distinctive for each in sessions) or any(run.guid for run in runs)


def outline_of(sessions: Sequence[Session], runs: Sequence[CardRun]) -> Hashable:
    """For a play that cannot: equal for two that nothing tells apart. Its fullest session comes first."""
    return sessions[0].trace if sessions else repr([(run.levels_completed, run.level_actions) for run in runs])


def _share_lines(a: Steps, b: Steps) -> bool:
    """Pieces that were cut from one file have its timestamps, with the same steps at each."""
    ours, theirs = (each.rows.filter(col("timestamp").is_unique()) for each in (a, b))
    shared = ours.join(theirs, on="timestamp")
    return len(shared) > 0 and not any((shared[name] != shared[f"{name}_right"]).any() for name in COMPARED)


def _start_alike(a: Steps, b: Steps) -> bool:
    """Whether one is the start of the other. Only some writers keep opening RESETs, and those that did nothing."""
    is_reset = col("action").eq_missing(RESET)
    for kept in ((~is_reset).cum_sum() > 0, ~is_reset):
        ours, theirs = (each.rows.filter(kept & ~col("is_ignored")) for each in (a, b))
        if not any((ours[name].head(len(theirs)) != theirs[name].head(len(ours))).any() for name in COMPARED):
            return True
    return False
