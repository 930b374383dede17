"""The union of histories that have parted."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

import msgspec
from msgspec.structs import replace

from arcledger.store.entries import NEVER, Entry, Metadata, Place, StoredFile, edition_of, files_among

type _Event = tuple[Place, str, int]  # A place came to hold something, for the nth time.


def union(*histories: Sequence[Entry]) -> list[Entry]:
    """The same in any order and grouping. What several sides pulled counts once, from when it was first pulled."""
    first: dict[_Event, Entry] = {}
    for history in histories:
        for event, entry in _events(history).items():
            first[event] = min(first.get(event, entry), entry, key=_order)
    return sorted(first.values(), key=_order)


def lacking_in(ours: Sequence[Entry], theirs: Sequence[Entry]) -> list[Entry]:
    known = _events(ours)
    return [entry for event, entry in _events(theirs).items() if event not in known]


def contested(ours: Sequence[Entry], theirs: Sequence[Entry]) -> list[tuple[StoredFile, StoredFile]]:
    """Our and their last entry of each place that both sides changed, to different ends."""
    ours, theirs = files_among(ours), files_among(theirs)
    our_events, their_events = _events(ours).keys(), _events(theirs).keys()
    places = {event[0] for event in our_events - their_events} & {event[0] for event in their_events - our_events}
    our_last, their_last = ({entry.place: entry for entry in side if entry.place in places} for side in (ours, theirs))
    return [
        (entry, their_last[place]) for place, entry in our_last.items() if entry.identity != their_last[place].identity
    ]


def set_apart(rivals: Sequence[tuple[StoredFile, StoredFile]], *sides: Sequence[Entry]) -> list[Entry]:
    """Entries by which each side keeps its own evaluation, where the two put different plays under one path.

    The side that pulled first moves its folder into an edition of its own, and leaves only the other's files behind.
    """
    views: list[dict[object, list[StoredFile]]] = [defaultdict(list) for _ in sides]
    for view, side in zip(views, sides, strict=True):
        for entry in {entry.place: entry for entry in files_among(side)}.values():
            if entry.sha256:
                view[_folder(entry)].append(entry)
    added: list[Entry] = []
    for folder, pair in {_folder(pair[0]): pair for pair in sorted(rivals, key=lambda pair: pair[0].path)}.items():
        earlier, later = (view[folder] for view in (views if _order(pair[0]) < _order(pair[1]) else views[::-1]))
        kept, edition = {entry.path: entry for entry in later}, edition_of(earlier)
        now = max(map(_order, earlier + later))[0] + timedelta(microseconds=1)
        added += [replace(entry, edition=edition) for entry in earlier]
        for entry in earlier:
            added.append(replace(kept.get(entry.path, entry.gone()), pulled_at=now))
    return added


def _folder(entry: StoredFile) -> object:
    return entry.source, entry.source_key, entry.unit, entry.edition


def _events(history: Sequence[Entry]) -> dict[_Event, Entry]:
    times: Counter[tuple[Place, str]] = Counter()
    events = {}
    for entry in history:
        # Two downloads of one list differ in their dates, which decide between lists.
        state = entry.place, f"{entry.identity} {entry.sha256}" if isinstance(entry, Metadata) else entry.identity
        times[state] += 1
        events[*state, times[state]] = entry
    return events


def _order(entry: Entry) -> tuple[datetime, int, bytes]:
    position = entry.position if isinstance(entry, StoredFile) else None
    return entry.pulled_at or NEVER, position or 0, msgspec.json.encode(entry)
