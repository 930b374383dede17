"""The union of histories that have parted."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

import msgspec

from arcledger.store.index import NEVER, Entry, Place

type _Event = tuple[Place, str, int]  # A place came to hold something, for the nth time.


def union(*histories: Sequence[Entry]) -> list[Entry]:
    """The same in any order and grouping. What several sides pulled counts once, from when it was first pulled."""
    first: dict[_Event, Entry] = {}
    for history in histories:
        for event, entry in _events(history).items():
            first[event] = min(first.get(event, entry), entry, key=_order)
    return sorted(first.values(), key=_order)


def contested(ours: Sequence[Entry], theirs: Sequence[Entry]) -> list[tuple[Entry, Entry]]:
    """Our and their last entry of each place that both sides changed, to different ends."""
    our_events, their_events = _events(ours).keys(), _events(theirs).keys()
    places = {event[0] for event in our_events - their_events} & {event[0] for event in their_events - our_events}
    our_last, their_last = ({entry.place: entry for entry in side if entry.place in places} for side in (ours, theirs))
    return [
        (entry, their_last[place]) for place, entry in our_last.items() if entry.identity != their_last[place].identity
    ]


def _events(history: Sequence[Entry]) -> dict[_Event, Entry]:
    times: Counter[tuple[Place, str]] = Counter()
    events = {}
    for entry in history:
        state = entry.place, entry.identity
        times[state] += 1
        events[*state, times[state]] = entry
    return events


def _order(entry: Entry) -> tuple[datetime, int, bytes]:
    return entry.pulled_at or NEVER, entry.position or 0, msgspec.json.encode(entry)
