"""Gathering each play from its recordings, the cards that name it, and the damaged files that should have held it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from arcledger.formats.names import Folder, folder_of, game_of
from arcledger.formats.writers import duck
from arcledger.sources.origin import Withdrawn
from arcledger.validate.identity.claims import Addresses, plays_on_cards
from arcledger.validate.identity.files import File
from arcledger.validate.identity.pieces import Recorded
from arcledger.validate.identity.plays import Play


def gather_plays(
    files: list[File], recorded: Iterable[Recorded], withdrawn: Sequence[Withdrawn], game_ids: Collection[str]
) -> list[Play]:
    plays = _recorded_plays(recorded)
    known = _by_address(plays)
    plays += plays_on_cards(files, known)
    plays += _plays_of_blanks(files, known, _unrecorded_by_folder(plays), game_ids)
    left_out = _withdrawn_plays(known, withdrawn)
    return [play for play in plays if play not in left_out]


def _recorded_plays(recorded: Iterable[Recorded]) -> list[Play]:
    plays = []
    for pieces, counted in recorded:
        (file, session), files = pieces[0], [piece.file for piece in pieces]
        if session.guid:
            key = f"{session.guid} {file.derivation}" if file.derivation else session.guid
            plays.append(Play(key, file.game_id, pieces, counted, files))
        else:
            plays.append(Play(file.key, file.game_id, pieces, counted, files, duck_pass=file.duck_pass))
    # A program that makes up its guids may give one to several games.
    namesakes = Counter(play.key for play in plays)
    for play in plays:
        if namesakes[play.key] > 1:
            play.key = f"{play.key} {play.game_id}"
    return plays


def _by_address(plays: list[Play]) -> Addresses:
    """Where two plays answer to one, a play that can be counted has it."""
    known: Addresses = {}
    for play in sorted(plays, key=lambda play: not play.counted):
        for file, session in play.pieces:
            for address in _addresses(file, session.guid, play.duck_pass):
                known.setdefault(address, play)
    return known


def _addresses(file: File, guid: str | None, duck_pass: int | None) -> Iterator[object]:
    if file.derivation:
        return
    yield from filter(None, (guid, file.name.uuid, guid and (guid, game_of(file.game_id))))
    if duck_pass is not None:
        yield file.folder, file.game_id, duck_pass


def _withdrawn_plays(known: Addresses, withdrawn: Sequence[Withdrawn]) -> set[Play]:
    """Those that only a card still knows, because their recordings are excluded or forgotten."""
    addresses: set[object] = set()
    for each in withdrawn:
        addresses.update(each.guids)
        if each.duck_slot:
            addresses.add((duck.run_folder(folder_of(each.item)), *each.duck_slot))
    return {known[address] for address in addresses & known.keys() if not known[address].files}


def _unrecorded_by_folder(plays: list[Play]) -> dict[Folder, list[Play]]:
    """The plays whose recordings a card expects beside it."""
    expected = defaultdict(list)
    for play in plays:
        if not play.pieces and ((holder := play.claims[0].card.file).is_official_card or not holder.is_card):
            expected[holder.folder].append(play)
    return expected


def _plays_of_blanks(
    files: list[File], known: Addresses, expected: dict[Folder, list[Play]], game_ids: Collection[str]
) -> Iterator[Play]:
    """A blank is a damaged file with no steps. This ties each to its play, and yields the plays that only it shows."""
    with_plays = {file.folder for file in files if file.contents.steps or (file.is_sound and file.contents.cards)}
    for file in files:
        if file.contents.steps or file.is_sound or file.item.kind == "config":
            continue
        addresses = list(_addresses(file, None, file.duck_pass))
        play = next((known[address] for address in addresses if address in known), None)
        is_card_of_others = file.is_official_card and (play or not addresses) and file.folder in with_plays
        if is_card_of_others or _is_bystander(file, is_known=play is not None):
            continue
        game_id = file.game_id if file.game_id in game_ids else _game_in_path(file, game_ids) or file.game_id
        play = play or _expected_play(file, game_id, expected.get(file.folder, []))
        if not play:
            yield (play := Play(file.key, game_id, duck_pass=file.duck_pass))
        known |= dict.fromkeys(addresses, play)
        play.blanks.append(file)
        play.files.append(file)


def _expected_play(blank: File, game_id: str | None, expected: list[Play]) -> Play | None:
    """Only a guid or a pass in its name would show that it is not the file that a card beside it lacks."""
    for play in expected if blank.name.style in {"agent", "other"} else ():
        if not play.blanks and (not game_id or game_of(play.game_id) == game_of(game_id)):
            return play
    return None


def _is_bystander(file: File, *, is_known: bool) -> bool:
    """Whether no writer wrote it, as with a log of model calls. Of an empty file, only the name can tell."""
    name = file.name
    if not file.contents.is_foreign or (name.style != "other" and not name.suffix):
        return False
    is_side_log = name.is_of_model_calls or (is_known and name.suffix.strip("._-").isalpha())
    return file.contents.lines > 0 or not (name.game_id or name.uuid) or is_side_log


def _game_in_path(file: File, game_ids: Collection[str]) -> str | None:
    path = file.item.path.removeprefix(file.item.prefix)
    return max((each for each in game_ids if re.search(rf"{re.escape(each)}(?!_\d)", path)), key=len, default=None)
