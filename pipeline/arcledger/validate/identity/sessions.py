"""Which files hold the same play: as parts of it, as copies, or in conflict."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import polars as pl

from arcledger.validate.contents import Play
from arcledger.validate.identity.files import File
from arcledger.validate.identity.relations import STEP_COLUMNS, Relation, Steps, relate, start_alike
from arcledger.validate.shards import Shards
from arcledger_schemas.codes import FindingCode

_STEPS_AT_ONCE = 500_000


class _Piece(NamedTuple):
    file: File
    play: Play


def find_parts(files: list[File], shards: Shards) -> list[list[File]]:
    """Each list of files that continue one another, in order. A later part has errors until it is joined."""
    readable = [file for file in files if file.contents.is_whole and file.writer]
    chains: dict[File, list[File]] = {}
    for piece, fuller, relation in _related(_by_guid(_originals(_ranked(readable)).values()), shards):
        if relation is Relation.CONTINUES and piece.file.is_human == fuller.file.is_human:
            chain = list({*chains.get(piece.file, [piece.file]), *chains.get(fuller.file, [fuller.file])})
            chains |= dict.fromkeys(chain, sorted(chain, key=_start))
    return [chain for file, chain in chains.items() if file is chain[0]]


def mark_copies(files: list[File], shards: Shards) -> None:
    """Of several sound files that hold one play, the fullest is counted."""
    ranked = _ranked([file for file in files if file.is_sound and not file.part_of and file.item.kind != "config"])
    originals = _originals(ranked)
    covers: dict[File, list[_Piece]] = defaultdict(list)
    for piece, fuller, relation in (
        *_related(_by_guid(originals.values()), shards),
        *_starts(originals.values(), shards),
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
            _bequeath(file, file.copy_of)


def _bequeath(copy: File, counted: File) -> None:
    """A copy's name and folder may say what those of the counted file do not."""
    counted.label = max(counted.label, copy.label, key=lambda label: label.evidence)
    counted.game_id = counted.game_id or copy.game_id
    if copy.folder.is_scorecard_id and not counted.folder.is_scorecard_id:
        counted.folder = copy.folder
    if counted.duck_pass is None and copy.duck_pass is not None:
        counted.duck_pass, counted.folder = copy.duck_pass, copy.folder


def _start(file: File) -> tuple[int, str]:
    return min(play.started_at or 0 for play in file.contents.plays), file.item.path


def _ranked(files: list[File]) -> list[File]:
    """The fullest first, and of equals the one that is best placed."""
    neighbours = Counter(file.folder for file in files)

    def rank(file: File) -> tuple[object, ...]:
        found, item = file.contents, file.item
        fullness = found.traits.has_lost_actions, -sum(play.actions for play in found.plays), not found.has_frames
        place = not file.has_duck_card, not file.folder.is_scorecard_id, -neighbours[file.folder], -file.label.evidence
        return (
            not file.is_human,
            *fullness,
            -found.lines * (not found.game_id),
            *place,
            item.source,
            len(item.path),
            item.path,
        )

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


def _starts(ranked: Iterable[File], shards: Shards) -> Iterator[tuple[_Piece, _Piece, Relation]]:
    """Without a guid, a file is a copy if it is the start of another, and their names do not tell them apart."""
    by_opening: dict[int, list[_Piece]] = defaultdict(list)
    groups = []
    for file in ranked:
        for play in (play for play in file.contents.plays if play.openings):
            if fuller := [other for other in by_opening[play.openings[-1]] if _may_be_one(file, other.file)]:
                groups.append([_Piece(file, play), *fuller])
            for opening in play.openings:
                by_opening[opening].append(_Piece(file, play))
    copies = set()
    for (piece, *fuller), (own, *theirs) in _with_steps(groups, shards):
        for other, steps in zip(fuller, theirs, strict=True):
            if other.file not in copies and start_alike(steps.rows, own.rows):
                copies.add(piece.file)
                yield piece, other, Relation.COPY
                break


def _may_be_one(a: File, b: File) -> bool:
    pairs = (a.game_id, b.game_id), (a.duck_pass, b.duck_pass)
    is_one_kind = a.contents.traits.has_outcomes == b.contents.traits.has_outcomes
    return is_one_kind and all(ours == theirs or None in (ours, theirs) for ours, theirs in pairs)


def _with_steps(groups: list[list[_Piece]], shards: Shards) -> Iterator[tuple[list[_Piece], list[Steps]]]:
    """Loads the steps of a few groups at a time. Only files that may be copies get this far."""
    waiting: list[list[_Piece]] = []
    sizes: dict[str, int] = {}
    for group in groups:
        waiting.append(group)
        sizes |= {str(piece.file.contents.sha256): piece.file.contents.steps for piece in group}
        if group is groups[-1] or sum(sizes.values()) >= _STEPS_AT_ONCE:
            rows: dict[tuple[object, ...], pl.DataFrame] = shards.lines(sizes, STEP_COLUMNS).partition_by(
                "recording_hash", "guid", as_dict=True
            )
            for each in waiting:
                yield each, [Steps(play, rows[file.contents.sha256, play.guid]) for file, play in each]
            waiting, sizes = [], {}
