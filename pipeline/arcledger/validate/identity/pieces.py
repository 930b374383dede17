"""Setting the files of each play together, as its parts or as its copies. `sameness` judges each pair."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

import polars as pl

from arcledger.formats.cards import CardRun
from arcledger.formats.names import Folder, game_of
from arcledger.sameness.sessions import (
    Session,
    Steps,
    are_of_two_plays,
    continues,
    is_copy,
    is_copy_without_guid,
    is_start_of,
    lies_within,
)
from arcledger.validate.identity.files import File
from arcledger.validate.shards import Shards
from arcledger_schemas.codes import FindingCode

_STEPS_AT_ONCE = 500_000
_UNREAD = pl.DataFrame()


class Piece(NamedTuple):
    """What one file has of one play."""

    file: File
    session: Session


class Recorded(NamedTuple):
    """The pieces of one play, the fullest first. Several are counted only if they part ways."""

    pieces: list[Piece]
    counted: list[Piece]


type _Rows = dict[tuple[str | None, str | None], pl.DataFrame]  # By the file's hash and the guid.
type _DuckRuns = dict[tuple[Folder, str | None, int | None], CardRun]  # By their folder, game and pass.


def find_parts(files: list[File], shards: Shards) -> list[list[File]]:
    """Each list of files that continue one another, in order of time."""
    holders = Counter(session.guid for file in files for session in file.contents.sessions)
    sharing = [file for file in files if any(holders[session.guid] > 1 for session in file.contents.sessions)]
    parts_of: dict[File, list[File]] = {}
    for pieces, rows in _with_rows(_by_guid(sharing), shards):
        for chain in _chains(pieces, rows):
            # A file can hold several sessions, and so belong to several chains.
            parts = list(dict.fromkeys(part for piece in chain for part in parts_of.get(piece.file, [piece.file])))
            parts_of |= dict.fromkeys(parts, parts)
    return [sorted(parts, key=_start) for file, parts in parts_of.items() if file is parts[0] and len(parts) > 1]


def find_recorded_plays(files: list[File], shards: Shards) -> Iterator[Recorded]:
    """Parts must have been joined."""
    files = [file for file in files if not file.part_of]
    for pieces, rows in _with_rows(_by_guid(files), shards):
        yield _with_one_guid(pieces, rows)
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


def _with_rows(groups: Iterable[list[Piece]], shards: Shards) -> Iterator[tuple[list[Piece], _Rows]]:
    """Loads the steps of a few plays at a time, and only of those whose files differ."""
    waiting: list[list[Piece]] = []
    steps_by_hash: dict[str, int] = {}

    def loaded() -> Iterator[tuple[list[Piece], _Rows]]:
        rows: _Rows = {}
        if steps_by_hash:
            rows = shards.for_comparing(steps_by_hash).partition_by("recording_hash", "guid", as_dict=True)
        return ((group, rows) for group in waiting)

    for group in groups:
        waiting.append(group)
        if len(group) > 1 and len(own := {str(p.file.contents.sha256): p.file.contents.steps for p in group}) > 1:
            steps_by_hash |= own
            if sum(steps_by_hash.values()) >= _STEPS_AT_ONCE:
                yield from loaded()
                waiting, steps_by_hash = [], {}
    yield from loaded()


def _steps(piece: Piece, rows: _Rows) -> Steps:
    sha256 = piece.file.contents.sha256
    return Steps(piece.session, sha256, rows.get((sha256, piece.session.guid), _UNREAD))


def _chains(pieces: list[Piece], rows: _Rows) -> list[list[Piece]]:
    """A client and a server each record the session, so there can be several chains. Copies are in none."""
    distinct = {piece.file.contents.sha256: piece for piece in reversed(pieces) if piece.session.started_at}
    chains: list[list[Piece]] = []
    for piece in sorted(distinct.values(), key=lambda p: (p.session.started_at, -p.session.actions, _fullest_first(p))):
        steps = _steps(piece, rows)
        for chain in chains:
            first, last = _steps(chain[0], rows), _steps(chain[-1], rows)
            if lies_within(steps, last):
                break
            if piece.file.is_human == chain[-1].file.is_human and continues(steps, first, last):
                chain.append(piece)
                break
        else:
            chains.append([piece])
    return chains


def _with_one_guid(pieces: list[Piece], rows: _Rows) -> Recorded:
    pieces, counted = sorted(pieces, key=_fullest_first) if pieces[1:] else pieces, list[Piece]()
    for piece in pieces:
        if piece.file.is_sound and not any(is_copy(_steps(piece, rows), _steps(other, rows)) for other in counted):
            counted.append(piece)
    for file, session in counted[1:]:
        message = f"the play {session.guid} goes another way in {counted[0].file.item.path}, expected the same steps"
        file.warn(FindingCode.SESSION_CONFLICT, message, session.first_line)
    return Recorded(pieces, counted)


def _without_guids(files: list[File]) -> Iterator[Recorded]:
    logs = [Piece(file, session) for file in files for session in file.contents.sessions if not session.guid]
    logs.sort(key=lambda log: (log.session.trace, log.file.game_id is not None, log.file.duck_pass is not None))
    dated = ((file.folder, run) for file in files for run in file.contents.cards if run.started_at)
    runs: _DuckRuns = {(folder, run.game_id, run.duck_pass): run for folder, run in dated}
    plays: list[list[Piece]] = []
    for log in reversed(logs):  # A trace then follows all of those that begin with it.
        if play := _play_that_it_copies(log, plays, runs):
            play.append(log)
        else:
            plays.append([log])
    for pieces in reversed(plays):
        pieces.sort(key=lambda log: (_fullest_first(log), log.file.item.source, log.file.item.path))
        yield Recorded(pieces, pieces[:1] if pieces[0].file.is_sound else [])


def _play_that_it_copies(log: Piece, plays: list[list[Piece]], runs: _DuckRuns) -> list[Piece] | None:
    def run_beside(file: File) -> CardRun | None:
        return runs.get((file.folder, file.game_id, file.duck_pass))

    file = log.file
    for play in takewhile(lambda play: is_start_of(log.session, play[0].session), reversed(plays)):
        other, longer = play[0]
        names_agree = file.game_id in {None, other.game_id} and file.duck_pass in {None, other.duck_pass}
        is_same_duck_play = file.folder == other.folder and other.duck_pass is not None
        cards_agree = not any(are_of_two_plays(run_beside(file), run_beside(each.file)) for each in play)
        if (
            names_agree
            and cards_agree
            and is_copy_without_guid(log.session, longer, is_same_duck_play=is_same_duck_play)
        ):
            return play
    return None
