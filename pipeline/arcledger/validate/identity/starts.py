"""Files without a guid, such as Duck's logs. Two plays of a game can begin alike, so equal steps are not enough."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from arcledger.validate.identity.files import Evidence, File, Folder
from arcledger.validate.identity.relations import TELLING_STEPS

type _Name = tuple[str | None, int | None]  # A game id and a pass, as far as they are known.


def are_told_apart(start: File, fuller: File) -> bool:
    """Whether names or cards show that these are two plays, however alike their steps are."""
    if not (_openings(start) and _openings(fuller)):
        return False
    ours, theirs = start.duck_card, fuller.duck_card
    # Duck gives a card its score when the play has ended.
    has_ended = ours is not None and ours.run.score is not None and ours.run.actions == _actions(start)
    return (
        (has_ended and _actions(start) < _actions(fuller))
        or start.contents.traits.has_outcomes != fuller.contents.traits.has_outcomes
        or not _may_be_equal(_name(start), _name(fuller))
        or bool(ours and theirs and not _may_be_equal([ours.run.about.agent], [theirs.run.about.agent]))
        or (start.label.evidence is fuller.label.evidence is Evidence.USER and start.label != fuller.label)
    )


def find_starts(ranked: list[File]) -> Iterator[list[File]]:
    """Each file that may be the start of fuller ones, followed by those."""
    files = [file for file in ranked if _openings(file)]
    folders: dict[Folder, dict[_Name, list[int]]] = defaultdict(dict)
    holders: dict[tuple[_Name, int], set[Folder]] = defaultdict(set)
    for file in files:
        folders[file.folder].setdefault(_name(file), _openings(file))
        for opening in _openings(file):
            holders[_name(file), opening].add(file.folder)

    @cache
    def is_pick(folder: Folder) -> bool:
        """Every play in it is found elsewhere, and no one folder has them all."""
        others = [holders[name, openings[-1]] - {folder} for name, openings in folders[folder].items()]
        return all(others) and not set.intersection(*others)

    @cache
    def are_two_evaluations(a: Folder, b: Folder) -> bool:
        shared = folders[a].keys() & folders[b].keys()
        differing = sum(any(map(int.__ne__, folders[a][name], folders[b][name])) for name in shared)
        return 2 * differing >= len(shared) and differing > 0 and not (is_pick(a) or is_pick(b))

    by_opening: dict[int, dict[_Name, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, file in enumerate(files):
        name, alike = _name(file), by_opening.get(_openings(file)[-1], {})
        numbers = sorted(other for key, others in alike.items() if _may_be_equal(name, key) for other in others)
        fuller = [files[other] for other in numbers if not are_told_apart(file, files[other])]
        fuller = [other for other in fuller if _may_be_equal([_first_thought(file)], [_first_thought(other)])]
        if _actions(file) < TELLING_STEPS:
            fuller = [other for other in fuller if not are_two_evaluations(file.folder, other.folder)]
        if fuller:
            yield [file, *fuller]
        for opening in _openings(file):
            by_opening[opening][name].append(number)


def _name(file: File) -> _Name:
    return file.game_id, file.duck_pass


def _openings(file: File) -> list[int]:
    return file.contents.plays[0].openings if file.contents.plays else []


def _first_thought(file: File) -> int | None:
    return file.contents.plays[0].first_thought


def _actions(file: File) -> int:
    return file.contents.plays[0].actions


def _may_be_equal(a: Sequence[object], b: Sequence[object]) -> bool:
    return all(ours == theirs or ours is None or theirs is None for ours, theirs in zip(a, b, strict=True))
