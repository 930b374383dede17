"""Which files hold one play, as its parts or as its copies. This is rule 1."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

import polars as pl
from polars import col

from arcledger.formats.names import game_of
from arcledger.validate.contents import Session
from arcledger.validate.identity.files import File
from arcledger.validate.shards import COMPARED, Shards
from arcledger_schemas.codes import FindingCode
from arcledger_schemas.domain import RESET

_STEPS_AT_ONCE = 500_000


class Piece(NamedTuple):
    """What one file has of one play."""

    file: File
    session: Session


class Recorded(NamedTuple):
    """The pieces of one play, the fullest first. Several are counted only if they part ways."""

    pieces: list[Piece]
    counted: list[Piece]


type _Steps = Callable[[Piece], pl.DataFrame]


def find_parts(files: list[File], shards: Shards) -> list[list[File]]:
    """Each list of files that continue one another, in order of time."""
    chain_of: dict[File, list[File]] = {}
    holders = Counter(session.guid for file in files for session in file.contents.sessions)
    sharing = [file for file in files if any(holders[session.guid] > 1 for session in file.contents.sessions)]
    for pieces, steps in _with_steps(_by_guid(sharing), shards):
        for chain in _chains(pieces, steps):
            # A file can hold several sessions, and so belong to several chains.
            whole = list(dict.fromkeys(part for piece in chain for part in chain_of.get(piece.file, [piece.file])))
            chain_of |= dict.fromkeys(whole, whole)
    return [sorted(chain, key=_start) for file, chain in chain_of.items() if file is chain[0] and len(chain) > 1]


def find_plays(files: list[File], shards: Shards) -> Iterator[Recorded]:
    """Parts must have been joined."""
    files = [file for file in files if not file.part_of]
    for pieces, steps in _with_steps(_by_guid(files), shards):
        yield _settled(pieces, steps)
    yield from _without_guids(files)


def _start(file: File) -> tuple[int, str]:
    return min(session.started_at or 0 for session in file.contents.sessions), file.item.path


def _fullest_first(piece: Piece) -> tuple[object, ...]:
    file, found = piece.file, piece.file.contents
    size = found.traits.has_lost_actions, -piece.session.actions, -len(piece.session.trace), not found.has_frames
    naming = not file.name.game_id, not file.is_of_duck_run, len(file.item.path)
    return not file.is_sound, not file.is_human, *size, len(file.problems), *naming


def _by_guid(files: Iterable[File]) -> Iterable[list[Piece]]:
    groups = defaultdict(list)
    for file in files:
        for session in file.contents.sessions:
            if session.guid:
                groups[game_of(file.game_id), session.guid, file.derivation].append(Piece(file, session))
    return groups.values()


def _with_steps(groups: Iterable[list[Piece]], shards: Shards) -> Iterator[tuple[list[Piece], _Steps]]:
    """Loads the steps of a few plays at a time, and only of those whose files differ."""
    waiting: list[list[Piece]] = []
    sizes: dict[str, int] = {}
    for group in (*groups, []):
        own = {str(each.file.contents.sha256): each.file.contents.steps for each in group} if group[1:] else {}
        if group:
            waiting.append(group)
        sizes |= own if len(own) > 1 else {}
        if not group or (len(own) > 1 and sum(sizes.values()) >= _STEPS_AT_ONCE):
            rows = shards.for_comparing(sizes).partition_by("recording_hash", "guid", as_dict=True) if sizes else {}
            for each in waiting:
                yield each, lambda piece, rows=rows: rows[piece.file.contents.sha256, piece.session.guid]  # type: ignore[misc]
            waiting, sizes = [], {}


def _chains(pieces: list[Piece], steps: _Steps) -> list[list[Piece]]:
    """A client and a server each record the session, so there can be several chains. Copies are in none."""
    distinct = {piece.file.contents.sha256: piece for piece in reversed(pieces) if piece.session.started_at}
    chains: list[list[Piece]] = []
    for piece in sorted(distinct.values(), key=lambda p: (p.session.started_at, -p.session.actions, _fullest_first(p))):
        for chain in chains:
            last = chain[-1]
            if _lies_within(piece, last, steps):
                break
            if _continues(piece, chain, steps):
                chain.append(piece)
                break
        else:
            chains.append([piece])
    return chains


def _continues(piece: Piece, chain: list[Piece], steps: _Steps) -> bool:
    last, session = chain[-1], piece.session
    if piece.file.is_human != last.file.is_human:
        return False
    if (session.started_at or 0) < (last.session.ended_at or 0) or session.ended_at == last.session.started_at:
        return _share_lines(piece, last, steps)
    # Two clocks can disagree, so a file that begins the game again may be another writer's copy.
    if session.opens_with_reset:
        return bool(session.first_levels) or not (
            chain[0].session.opens_with_reset and _start_alike(piece, chain[0], steps)
        )
    return (session.first_levels or 0) >= (last.session.last_levels or 0)


def _lies_within(piece: Piece, other: Piece, steps: _Steps) -> bool:
    ours, theirs = piece.session, other.session
    is_inside = (theirs.started_at or 0) <= (ours.started_at or 0) and (ours.ended_at or 0) <= (theirs.ended_at or 0)
    return is_inside and _share_lines(piece, other, steps)


def _share_lines(a: Piece, b: Piece, steps: _Steps) -> bool:
    """Pieces that were cut from one file have its timestamps, with the same steps at each."""
    ours, theirs = (steps(each).filter(col("timestamp").is_unique()) for each in (a, b))
    shared = ours.join(theirs, on="timestamp")
    return len(shared) > 0 and not any((shared[name] != shared[f"{name}_right"]).any() for name in COMPARED)


def _start_alike(a: Piece, b: Piece, steps: _Steps) -> bool:
    """Whether one is the start of the other. Only some writers keep opening RESETs, and those that did nothing."""
    is_reset = col("action").eq_missing(RESET)
    for kept in ((~is_reset).cum_sum() > 0, ~is_reset):
        ours, theirs = (steps(each).filter(kept & ~col("is_ignored")) for each in (a, b))
        if not any((ours[name].head(len(theirs)) != theirs[name].head(len(ours))).any() for name in COMPARED):
            return True
    return False


def _settled(pieces: list[Piece], steps: _Steps) -> Recorded:
    if len(pieces) == 1:
        return Recorded(pieces, [piece for piece in pieces if piece.file.is_sound])
    pieces, counted = sorted(pieces, key=_fullest_first), list[Piece]()
    for piece in (piece for piece in pieces if piece.file.is_sound):
        if not any(
            piece.file.contents.sha256 == other.file.contents.sha256
            or _start_alike(piece, other, steps)
            or _lies_within(piece, other, steps)
            for other in counted
        ):
            counted.append(piece)
    for file, session in counted[1:]:
        message = f"session {session.guid} goes another way in {counted[0].file.item.path}, expected the same steps"
        file.warn(FindingCode.SESSION_CONFLICT, message, session.first_line)
    return Recorded(pieces, counted)


def _without_guids(files: list[File]) -> Iterator[Recorded]:
    """Two plays can begin alike, so a log that is the start of another is a copy only if something proves it."""
    logs = [Piece(file, session) for file in files for session in file.contents.sessions if not session.guid]
    logs.sort(key=lambda log: (log.session.trace, log.file.game_id is not None, log.file.duck_pass is not None))
    plays: list[list[Piece]] = []
    for log in reversed(logs):  # A trace follows all of those that begin with it.
        longer = takewhile(lambda play: play[0].session.trace.startswith(log.session.trace), reversed(plays))  # noqa: B023
        if play := next((play for play in longer if _is_copy(log, play[0].file)), None):
            play.append(log)
        else:
            plays.append([log])
    for pieces in reversed(plays):
        pieces.sort(key=lambda log: (_fullest_first(log), log.file.item.source, log.file.item.path))
        yield Recorded(pieces, [log for log in pieces[:1] if log.file.is_sound])


def _is_copy(log: Piece, longer: File) -> bool:
    file = log.file
    if file.game_id not in {None, longer.game_id} or file.duck_pass not in {None, longer.duck_pass}:
        return False
    # Duck plays a game once in each pass of a run.
    return log.session.is_distinctive or (file.folder == longer.folder and longer.duck_pass is not None)
