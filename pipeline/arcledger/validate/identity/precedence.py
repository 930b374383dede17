"""Which of the scorecards that hold a play is its home, and which scorecards are copies of others."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import NamedTuple, get_args

from arcledger.formats.names import Folder
from arcledger.validate.identity.scorecards import Evidence, Scorecard


class _Rank(NamedTuple):
    """The lowest comes first, as under "Which copy counts" in docs/reference/totals.md."""

    evidence: int
    lies_among_copies_only: bool
    fewer_own_plays: int
    fewer_plays: int
    is_one_of_several_in_a_folder: bool
    fewer_neighbours: int
    length_of_path: int
    name: tuple[Folder, str, tuple[str, ...]]


def in_order_without_copies(scorecards: list[Scorecard]) -> list[Scorecard]:
    places = _places_with_own_plays(scorecards)
    alike: dict[Hashable, list[Scorecard]] = defaultdict(list)
    kept = []
    for each in _by_precedence(scorecards, places):
        earlier = alike[_outline(each)]
        if original := next((one for one in earlier if not _is_another_agents(each, one, places)), None):
            original.copies.append(each)
        else:
            earlier.append(each)
            kept.append(each)
    return kept


def _places_with_own_plays(scorecards: list[Scorecard]) -> set[object]:
    """Those that have a play which lies nowhere else."""
    places_of: dict[Hashable, set[object]] = defaultdict(set)
    for each in scorecards:
        place = each.place
        for play in each.plays:
            places_of[play.outline].add(place)
    return {place for places in places_of.values() if len(places) == 1 for place in places}


def _by_precedence(scorecards: list[Scorecard], places_with_own_plays: set[object]) -> list[Scorecard]:
    holders = Counter(play for each in scorecards for play in each.plays)
    passes_in_folder = Counter(each.folder for each in scorecards if each.kind == "folder")
    folders_in_parent = Counter(folder[:-1] for folder in {each.folder for each in scorecards})

    def rank(each: Scorecard) -> _Rank:
        return _Rank(
            evidence=get_args(Evidence).index(each.kind),
            lies_among_copies_only=each.place not in places_with_own_plays,
            fewer_own_plays=-sum(holders[play] == 1 for play in each.plays),
            fewer_plays=-len(each.plays),
            is_one_of_several_in_a_folder=passes_in_folder[each.folder] > 1,
            fewer_neighbours=-folders_in_parent[each.folder[:-1]],
            length_of_path=len("/".join(each.folder)),
            name=(each.folder, each.name, each.suffix),
        )

    return sorted(scorecards, key=rank)


def _outline(scorecard: Scorecard) -> Hashable:
    """Equal for copies. Two scorecards are copies only if they share a guid, a thought or a start time."""
    plays = frozenset(play.outline for play in scorecard.plays)
    if any(play.is_proven for play in scorecard.plays):
        return plays, True
    times = frozenset(about.opened_at for file in scorecard.files for about in file.abouts if about.opened_at)
    return (plays, times) if times else frozenset(scorecard.plays)


def _is_another_agents(copy: Scorecard, original: Scorecard, places_with_own_plays: set[object]) -> bool:
    """It is if the user gave the two different names, or if it lies among other plays that are only there."""
    if copy.label is not None and original.label not in {None, copy.label}:
        return True
    is_elsewhere = copy.kind == original.kind != "folder" and copy.place != original.place
    return is_elsewhere and copy.place in places_with_own_plays
