"""Which files hold the same play: as parts of it, as copies, or in conflict."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import polars as pl

from arcledger.validate.contents import Play
from arcledger.validate.identity.files import File, Folder
from arcledger.validate.identity.homes import bequeath, rank_folders
from arcledger.validate.identity.relations import STEP_COLUMNS, Relation, Steps, relate, start_alike, think_alike
from arcledger.validate.identity.starts import are_told_apart, find_starts
from arcledger.validate.shards import Shards
from arcledger_schemas.codes import FindingCode

_STEPS_AT_ONCE = 500_000
_THOUGHTS_AT_ONCE = 60_000


class _Piece(NamedTuple):
    file: File
    play: Play


def find_parts(files: list[File], shards: Shards) -> list[list[File]]:
    """Each list of files that continue one another, in order. A later part has errors until it is joined."""
    readable = [file for file in files if file.contents.is_whole and file.writer]
    # Only a session that is in several different files can be split.
    spread = {piece.file.contents.sha256 for group in _by_guid(_originals(readable).values()) for piece in group}
    readable = [file for file in readable if file.contents.sha256 in spread]
    chains: dict[File, list[File]] = {}
    for piece, fuller, relation in _related(
        _by_guid(_originals(_ranked(readable, rank_folders(readable))).values()), shards
    ):
        if relation is Relation.CONTINUES and piece.file.is_human == fuller.file.is_human:
            chain = list({*chains.get(piece.file, [piece.file]), *chains.get(fuller.file, [fuller.file])})
            chains |= dict.fromkeys(chain, sorted(chain, key=_start))
    return [chain for file, chain in chains.items() if file is chain[0]]


def mark_copies(files: list[File], shards: Shards) -> None:
    """Of several sound files that hold one play, the fullest is counted."""
    sound = [file for file in files if file.is_sound and not file.part_of and file.item.kind != "config"]
    places = rank_folders(sound)
    ranked = _ranked(sound, places)
    originals = _originals(ranked)
    covers: dict[File, list[_Piece]] = defaultdict(list)
    for piece, fuller, relation in (
        *_related(_by_guid(originals.values()), shards),
        *_starts(list(originals.values()), shards),
    ):
        if relation is Relation.COPY:
            piece.file.repeated_guids.add(piece.play.guid)
            covers[piece.file].append(_Piece(fuller.file, piece.play))
        elif relation is not Relation.SEPARATE:
            message = f"session {piece.play.guid} goes another way in {fuller.file.item.path}, expected the same steps"
            piece.file.warn(FindingCode.SESSION_CONFLICT, message, piece.play.first_line)
    for file, ((holder, play), *_) in covers.items():
        if len(file.repeated_guids) == len(file.contents.plays):
            file.copy_of = holder
        else:
            message = f"session {play.guid} is also in {holder.item.path}, expected it once; it is counted there"
            file.warn(FindingCode.DUPLICATE, message, play.first_line)
    for file in ranked:
        if (original := originals[file.contents.sha256]) is not file:
            file.copy_of = original.copy_of or original
        if file.copy_of:
            file.warn(FindingCode.DUPLICATE, f"the file repeats {file.copy_of.item.path}, expected it once")
    # Judged for all first, because a bequest changes what a file's name says.
    heirs = [(file, file.copy_of) for file in ranked if file.copy_of and not are_told_apart(file, file.copy_of)]
    for copy, counted in heirs:
        bequeath(copy, counted, places)


def _start(file: File) -> tuple[int, str]:
    return min(play.started_at or 0 for play in file.contents.plays), file.item.path


def _ranked(files: list[File], places: dict[Folder, int]) -> list[File]:
    """The fullest first, and of equals the one that is best placed."""

    def rank(file: File) -> tuple[object, ...]:
        found, item = file.contents, file.item
        fullness = found.traits.has_lost_actions, -sum(play.actions for play in found.plays), not found.has_frames
        place = places[file.folder], not file.duck_card, -file.label.evidence, len(item.path), item.source, item.path
        return not file.is_human, *fullness, -found.lines * (not found.game_id), *place

    return sorted(files, key=rank)


def _originals(ranked: list[File]) -> dict[str | None, File]:
    """The first file with each content."""
    originals: dict[str | None, File] = {}
    for file in ranked:
        originals.setdefault(file.contents.sha256, file)
    return originals


def _by_guid(files: Iterable[File]) -> list[list[_Piece]]:
    groups = defaultdict(list)
    for file in files:
        for play in file.contents.plays:
            if play.guid:
                groups[file.game_id, play.guid, bool(file.contents.derived)].append(_Piece(file, play))
    return [
        sorted(group, key=lambda p: (not p.file.is_human, p.file.contents.traits.has_lost_actions, -p.play.actions))
        for group in groups.values()
        if len(group) > 1
    ]


def _related(groups: list[list[_Piece]], shards: Shards) -> Iterator[tuple[_Piece, _Piece, Relation]]:
    """Each piece beside a fuller one that it copies or, if there is none, beside each that is no copy itself."""
    for group, steps in _with_steps(groups, shards):
        kept: list[int] = []
        for index, piece in enumerate(group):
            relations = [(group[other], relate(steps[other], steps[index])) for other in kept]
            copied = [pair for pair in relations if pair[1] is Relation.COPY]
            kept += [] if copied else [index]
            yield from ((piece, *pair) for pair in copied[:1] or relations)


def _starts(ranked: list[File], shards: Shards) -> Iterator[tuple[_Piece, _Piece, Relation]]:
    """Without a guid, a file is a copy if it is the start of another, in its steps and in its thoughts."""
    groups = [[_Piece(file, file.contents.plays[0]) for file in group] for group in find_starts(ranked)]
    copies = set()
    for (piece, *fuller), (own, *theirs) in _with_steps(groups, shards, "thought"):
        for other, steps in zip(fuller, theirs, strict=True):
            if other.file not in copies and think_alike(steps.rows, own.rows) and start_alike(steps.rows, own.rows):
                copies.add(piece.file)
                yield piece, other, Relation.COPY
                break


def _with_steps(
    groups: list[list[_Piece]], shards: Shards, *columns: str
) -> Iterator[tuple[list[_Piece], list[Steps]]]:
    """Loads the steps of a few groups at a time. Only files that may be copies get this far."""
    waiting: list[list[_Piece]] = []
    sizes: dict[str, int] = {}
    for group in groups:
        waiting.append(group)
        sizes |= {str(piece.file.contents.sha256): piece.file.contents.steps for piece in group}
        if group is groups[-1] or sum(sizes.values()) >= (_THOUGHTS_AT_ONCE if columns else _STEPS_AT_ONCE):
            rows: dict[tuple[object, ...], pl.DataFrame] = shards.lines(sizes, STEP_COLUMNS + columns).partition_by(
                "recording_hash", "guid", as_dict=True
            )
            for each in waiting:
                yield each, [Steps(play, rows[file.contents.sha256, play.guid]) for file, play in each]
            waiting, sizes = [], {}
