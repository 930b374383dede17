"""Where a play belongs when several folders hold it."""

from collections import Counter, defaultdict

from arcledger.validate.identity.files import File, Folder


def rank_folders(files: list[File]) -> dict[Folder, int]:
    """From the one most like a whole evaluation. One order serves for all copies, so that none is torn in two.

    A pick of files has fewer games or none that is rare, a heap of several evaluations has more plays of the same
    games, and a look at an evaluation while it ran has fewer actions.
    """
    games: dict[Folder, set[object]] = defaultdict(set)
    plays: dict[Folder, dict[object, int]] = defaultdict(dict)
    for file in files:
        known = plays[file.folder]
        games[file.folder].update((run.game_id, run.duck_pass) for run in file.contents.cards)
        games[file.folder].update([(file.game_id, file.duck_pass)] if file.game_id else [])
        for play in file.contents.plays if file.game_id else ():
            key = play.guid or (file.game_id, file.duck_pass)
            known[key] = max(known.get(key, 0), play.actions)
    holders = Counter(key for known in plays.values() for key in known)

    def rank(folder: Folder) -> tuple[object, ...]:
        known = plays[folder]
        rarest = min((holders[key] for key in known), default=0)
        fullness = not known, -len(games[folder]), rarest, len(known), -sum(known.values())
        return not folder.is_scorecard_id, *fullness, len(folder.path), folder

    return {folder: place for place, folder in enumerate(sorted(plays, key=rank))}


def bequeath(copy: File, counted: File, places: dict[Folder, int]) -> None:
    """The fullest file is counted, but a copy may lie in a better place or have a name that says more."""
    is_better_placed = _place(copy, places) < _place(counted, places)
    labels = (copy.label, counted.label) if is_better_placed else (counted.label, copy.label)
    counted.label = max(labels, key=lambda label: label.evidence)
    counted.named_agent = counted.named_agent or copy.named_agent
    counted.game_id = counted.game_id or copy.game_id
    if is_better_placed:
        counted.folder, counted.duck_pass = copy.folder, copy.duck_pass
    if copy.duck_card:
        copy.duck_card.log = counted


def _place(file: File, places: dict[Folder, int]) -> tuple[bool, int]:
    return file.duck_pass is None, places[file.folder]
