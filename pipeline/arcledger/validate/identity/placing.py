"""Putting plays on scorecards: the card that names a play, the id that it states, or else a pass of its folder."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from arcledger.formats.names import Folder, is_uuid, stem_of
from arcledger.project.params import API_SOURCE
from arcledger.validate.identity.files import File, shared_depth
from arcledger.validate.identity.folder_passes import Placed, passes_in_folder
from arcledger.validate.identity.plays import Card, Play
from arcledger.validate.identity.scorecards import Scorecard


def place_plays(plays: list[Play]) -> list[Scorecard]:
    on_cards = _scorecards_of_cards(plays)
    scorecards = on_cards + _scorecards_that_plays_state(plays)
    cards_by_id = {scorecard.name: scorecard for scorecard in on_cards}
    for folder, placed in _rest_by_folder(plays, scorecards).items():
        first = next(iter(placed.values()))[0]
        if is_uuid(first.folder_name):
            scorecards += _scorecards_of_named_folder(first, placed, cards_by_id.get(first.folder_name))
        else:
            scorecards += passes_in_folder(folder, first.folder_name, placed)
    return scorecards


def _scorecards_of_cards(plays: list[Play]) -> list[Scorecard]:
    """Cards with one id are one scorecard, unless the user's labels or two agents' folders keep them apart."""
    plays_on, card_ids = _official_cards(plays)
    suffixes, shared = _suffixes(card_ids), _shared_between_agents(card_ids)
    scorecards: dict[object, Scorecard] = {}
    for card in sorted(plays_on, key=lambda card: (card not in shared, len(card.file.folder), card.file.folder)):
        file, card_id = card.file, card_ids[card]
        key = card_id or card, file.label
        new = Scorecard("card", file.folder, card_id or file.folder_name, suffixes.get(card, ()))
        scorecard = scorecards.setdefault((*key, file.folder) if card in shared else key, new)
        scorecards.setdefault(key, scorecard)
        scorecard.cards.append(card)
        for play, nearest in _nearest_copies(file, card_id, plays_on[card]):
            own = scorecard.plays.setdefault(play, [])
            own += [each for each in nearest if each not in own]
    return list(dict.fromkeys(scorecards.values()))


def _official_cards(plays: list[Play]) -> tuple[dict[Card, list[Play]], dict[Card, str | None]]:
    """The plays on each, and its id. Duck's cards do not count, since one holds several passes."""
    plays_on: dict[Card, list[Play]] = defaultdict(list)
    card_ids = {}
    for play in plays:
        for card, ((_, run), *_) in play.claims if play.duck_pass is None else ():
            if run.card_id or card.file.is_official_card:
                plays_on[card].append(play)
                card_ids[card] = run.card_id
    return plays_on, card_ids


def _suffixes(card_ids: dict[Card, str | None]) -> dict[Card, tuple[str, ...]]:
    """A card without an id is named after its folder. Its file's name and its number tell it from others there."""
    nameless = [card for card, card_id in card_ids.items() if not card_id]
    cards_in_file = Counter(card.file for card in nameless)
    files_in_folder = Counter(file.folder for file in cards_in_file)
    suffixes = {}
    for card in nameless:
        stem = [stem_of(card.file.item.path)] if files_in_folder[card.file.folder] > 1 else []
        number = [str((card.number or 0) + 1)] if cards_in_file[card.file] > 1 else []
        suffixes[card] = (*stem, *number)
    return suffixes


def _shared_between_agents(card_ids: dict[Card, str | None]) -> set[Card]:
    """Cards whose folder lies under several parents, where this parent also has an evaluation that no other has."""
    in_own_folders = [
        card
        for card, card_id in card_ids.items()
        if card.file.folder_name == card_id and not card.file.label and card.file.item.source != API_SOURCE
    ]
    parents: dict[str | None, set[Folder]] = defaultdict(set)
    for card in in_own_folders:
        parents[card_ids[card]].add(card.file.folder[:-1])
    with_own = {parent for own in parents.values() if len(own) == 1 for parent in own}
    return {card for card in in_own_folders if len(parents[card_ids[card]]) > 1 and card.file.folder[:-1] in with_own}


def _nearest_copies(card: File, card_id: str | None, plays: list[Play]) -> Iterator[tuple[Play, list[File]]]:
    """A card takes the copy of each play that lies nearest. Any other stays on the scorecard of its own folder."""
    plays_in_folder = Counter(folder for play in plays for folder in {file.folder for file in play.files})

    def nearness(file: File) -> tuple[bool, int, int]:
        return file.folder_name == card_id, shared_depth(file.folder, card.folder), plays_in_folder[file.folder]

    for play in plays:
        nearest = max(map(nearness, play.files), default=None)
        yield play, [file for file in dict.fromkeys(play.files) if nearness(file) == nearest]


def _scorecards_that_plays_state(plays: list[Play]) -> list[Scorecard]:
    """As with a card's id, the plays may lie in any folders of the source."""
    scorecards: dict[object, Scorecard] = {}
    for play in plays:
        for file in play.places:
            if name := file.scorecard:
                key = file.item.source, name, file.label, file.player
                scorecard = scorecards.setdefault(key, Scorecard("id", file.folder, name))
                scorecard.plays.setdefault(play, []).append(file)
    return list(scorecards.values())


def _rest_by_folder(plays: list[Play], scorecards: list[Scorecard]) -> dict[Folder, Placed]:
    """The files that none of the scorecards has taken."""
    taken = {(play, file) for each in scorecards for play, files in each.plays.items() for file in files}
    folders: dict[Folder, Placed] = defaultdict(lambda: defaultdict(list))
    for play in plays:
        for file in play.places:
            if (play, file) not in taken:
                folders[file.folder][play].append(file)
    return folders


def _scorecards_of_named_folder(first: File, placed: Placed, of_its_card: Scorecard | None) -> Iterator[Scorecard]:
    """A folder that is named after a scorecard id is that scorecard. What was derived from its plays stays apart."""
    for how in dict.fromkeys(file.derivation for files in placed.values() for file in files):
        own = {play: files for play, files in placed.items() if files[0].derivation == how}
        if of_its_card and not how and _labels_agree(first, of_its_card):
            of_its_card.plays |= {play: files for play, files in own.items() if not _is_on_a_card(play)}
        else:
            yield Scorecard("id", first.folder, first.folder_name, (how,) if how else (), own)


def _labels_agree(file: File, scorecard: Scorecard) -> bool:
    return file.label in {None, scorecard.label} or bool(file.group and file.folder == scorecard.folder)


def _is_on_a_card(play: Play) -> bool:
    return any(claim.card.file.is_official_card for claim in play.claims)
