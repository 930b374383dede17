"""Knowing a play again by hashes that reveal nothing of it. The store's index keeps them, so their recipe must stay."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from arcledger.formats.inputs import Input, Opener
from arcledger.formats.lines import Notes, decode_block
from arcledger.formats.names import read_name
from arcledger.formats.signs import may_be_of_a_play
from arcledger.project.folders import Project
from arcledger.project.params import read_mapping
from arcledger.runtime.problems import UnreadableError
from arcledger.sameness.marks import guids_in

type Signs = tuple[str, ...]
_MOMENT = "#"  # Begins a sign that is no guid.


class _RunningHash:
    """Two plays have the same hash after an event only if one is the start of the other up to there."""

    def __init__(self, *start: object) -> None:
        self._digest = hashlib.sha256(ascii(start).encode())

    def after(self, event: object) -> str:
        self._digest.update(ascii(event).encode())
        return self._digest.hexdigest()[:16]


def signs_of_recording(item: Input) -> Signs:
    """Its guids. Without any, a hash of its start in time, and of its thoughts up to each."""
    if guids := guids_in(item):
        return guids
    name, notes, proofs = read_name(item.path), Notes(), list[object]()
    with suppress(UnreadableError), Opener() as opener:
        for first_line, block in opener.jsonl(item):
            steps = decode_block(block, first_line, notes).steps
            if first_line == 1 and steps and steps[0].timestamp:
                proofs.append(block.partition(b"\n")[0].strip())
            proofs += [aside.thought for _, aside in notes.asides if aside.thought]
            notes.asides.clear()
    running = _RunningHash(name.game_id, name.duck_pass)
    return tuple(_MOMENT + running.after(proof) for proof in proofs)


def files_of_plays(plays: Collection[Signs], files: Mapping[str, Signs]) -> set[str]:
    """The files that share a guid with one of the plays, or are its start, or begin with the whole of it."""
    known = {sign for signs in plays for sign in signs}
    ends = known - {sign for signs in plays for sign in signs[:-1] if sign.startswith(_MOMENT)}
    return {each for each, signs in files.items() if signs and (signs[-1] in known or not ends.isdisjoint(signs))}


def signs_of_excluded(item: Input) -> Signs:
    """Its guids or, for a play without any, a word that tells it from a log of model calls under the same name."""
    if guids := guids_in(item):
        return guids
    with suppress(UnreadableError), Opener() as opener:
        for first_line, block in islice(opener.jsonl(item), 1):
            if may_be_of_a_play(block) and decode_block(block, first_line, Notes()).steps:
                return ("steps",)
    return ()


class LogSigns(NamedTuple):
    """Hashes of a log's path with how each of its plays went."""

    reached: dict[str, int]  # For each moment of each play, the actions that it is known to have taken from there.
    ends: Signs  # The last moment of each sound play, then a colon and that number.

    def goes_on_from(self, ends: Iterable[str]) -> bool:
        return all(self.reached.get(moment, -1) >= int(count) for moment, count in (end.split(":") for end in ends))


def signs_of_log(log: Input, project: Project) -> LogSigns | None:
    """None if its source has no mapping any more. A file that cannot be read or mapped has no plays."""
    # Few pulls need DuckDB and pandera.
    from arcledger.formats.mapped_plays import moments_in  # noqa: PLC0415
    from arcledger.formats.sandbox import KEY, QueryError  # noqa: PLC0415

    source = project.params.recordings.get(log.source)
    if not source or not source.mapping:
        return None
    reached, ends, namesakes = dict[str, int](), list[str](), Counter[object]()
    with suppress(UnreadableError, QueryError):
        for play, moments in moments_in(read_mapping(project.root, source.mapping), log, project.scratch):
            namesakes[key := tuple(play.first[name] for name in KEY)] += 1
            running, end = _RunningHash(log.path_in_source, key, namesakes[key]), ""
            for event, actions in moments:
                reached[moment := running.after(event)] = actions
                end = f"{moment}:{actions}"
            if not play.fault:
                ends.append(end)
    return LogSigns(reached, tuple(ends))
