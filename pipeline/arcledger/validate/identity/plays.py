"""Each play, with its files, the card that speaks for it, and the files that should have held it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import msgspec

from arcledger.formats.cards import CardRun
from arcledger.formats.names import Folder, folder_of, game_of
from arcledger.formats.writers import duck
from arcledger.sources.origin import Withdrawn
from arcledger.validate.identity.files import File
from arcledger.validate.identity.sessions import Piece, Recorded
from arcledger_schemas.codes import FindingCode

type _Slot = tuple[Folder, str | None, int | None]  # A run of Duck's, a game id and a pass.


class Card(NamedTuple):
    """A file can hold several, on its lines or under its keys."""

    file: File
    number: int | None


class CardClaim(NamedTuple):
    """What one card says of one play. Each run comes with its position in the file."""

    card: Card
    runs: list[tuple[int, CardRun]]


class Play(msgspec.Struct, eq=False):
    key: str
    game_id: str | None
    pieces: list[Piece] = []
    counted: list[Piece] = []
    files: list[File] = []  # Those of its pieces, and then its blanks.
    blanks: list[File] = []  # Named as its recording, but with no step to be read.
    claims: list[CardClaim] = []
    duck_pass: int | None = None

    @property
    def places(self) -> list[File]:
        """The files that put it in a folder. Only an official card's runs need none."""
        holders = (claim.card.file for claim in self.claims)
        if self.duck_pass is not None:
            return [*self.files, *holders]
        return self.files or [file for file in holders if not file.is_official_card]

    @property
    def claim(self) -> CardClaim | None:
        """That of its fullest card, which is the latest."""
        return min(self.claims, key=_fullest_first) if self.claims else None

    @property
    def ending(self) -> str | None:
        """A card that has it still playing is older than one that has its end."""
        stated = {run.ending for claim in self.claims for _, run in claim.runs if run.ending}
        return min(stated, key=lambda ending: (ending == "playing", ending), default=None)

    @property
    def is_disproved(self) -> bool:
        """The engine gave other results for its recording, so a card with those results is not believed either."""
        codes = (problem.code for file in self.files for problem in file.problems)
        return not self.counted and FindingCode.REPLAY_MISMATCH in codes

    @property
    def is_human(self) -> bool:
        return any(file.is_human for file in self.files or [claim.card.file for claim in self.claims])

    @property
    def is_proven(self) -> bool:
        """Whether another file with its content would have been known for a copy."""
        return any(piece.session.guid or piece.session.is_distinctive for piece in self.pieces) or any(
            run.guid for claim in self.claims for _, run in claim.runs
        )

    @property
    def started_at(self) -> int | None:
        return min(filter(None, (piece.session.started_at for piece in self.pieces)), default=None)

    @property
    def lost_parts(self) -> list[File]:
        """The blanks that lie beside its recording, and so may have been parts of it rather than copies."""
        return [
            blank
            for blank in self.blanks
            if any(session.guid and file.folder == blank.folder for file, session in self.counted)
        ]

    @property
    def scored(self) -> list[Piece]:
        """A part may be missing anywhere, unless one file holds the play from its opening RESET on."""
        is_broken = self.lost_parts and any(
            file.later_parts or not each.opens_with_reset for file, each in self.counted
        )
        return [] if is_broken else self.counted

    @property
    def is_open(self) -> bool:
        """Whether its files show that it went on beyond what can be counted."""
        if not self.counted or self.claims or self.counted[0].session.ends_in_a_win:
            return False
        file, session = self.counted[0]
        is_cut = any(problem.code == FindingCode.TRUNCATED_TAIL for problem in file.problems)
        return is_cut or bool(self.lost_parts) or any(each.session.actions > session.actions for each in self.pieces)


def _fullest_first(claim: CardClaim) -> tuple[object, ...]:
    file, first = claim.card.file, claim.runs[0][1]
    actions = sum(run.actions or 0 for _, run in claim.runs)
    return -actions, not file.is_card, first.events is None, -len(file.contents.cards), -(first.line or 0)


def gather_plays(
    files: list[File], recorded: Iterable[Recorded], withdrawn: Sequence[Withdrawn], game_ids: Collection[str]
) -> list[Play]:
    plays = [_recorded_play(each) for each in recorded]
    # A program that makes up its guids may give one to several games.
    namesakes = Counter(play.key for play in plays)
    for play in (play for play in plays if namesakes[play.key] > 1):
        play.key = f"{play.key} {play.game_id}"
    known: dict[object, Play] = {}
    for play in sorted(plays, key=lambda play: not play.counted):
        for file, session in play.pieces:
            for address in _addresses(file, session.guid, play.duck_pass):
                known.setdefault(address, play)
    plays += _plays_on_cards(files, known)
    plays += _plays_of_blanks(files, known, plays, game_ids)
    if not withdrawn:
        return plays
    gone: set[object] = {guid for each in withdrawn for guid in each.guids}
    gone |= {(duck.run_folder(folder_of(each.item)), *each.duck_slot) for each in withdrawn if each.duck_slot}
    excluded = {play for address, play in known.items() if address in gone and not play.files}
    return [play for play in plays if play not in excluded]


def _recorded_play(recorded: Recorded) -> Play:
    file, session = recorded.pieces[0]
    files = [piece.file for piece in recorded.pieces]
    if session.guid:
        key = f"{session.guid} {file.derivation}" if file.derivation else session.guid
        return Play(key, file.game_id, *recorded, files)
    return Play(f"{file.item.source}/{file.item.path}", file.game_id, *recorded, files, duck_pass=file.duck_pass)


def _addresses(file: File, guid: str | None, duck_pass: int | None) -> Iterator[object]:
    """What a card or another file's name may know the play by."""
    if file.derivation:
        return
    yield from filter(None, (guid, file.name.uuid, guid and (guid, game_of(file.game_id))))
    if duck_pass is not None:
        yield file.folder, file.game_id, duck_pass


def _plays_on_cards(files: list[File], known: dict[object, Play]) -> Iterator[Play]:
    """Gives each play its claims, and yields the plays that only a card knows."""
    twins = _copied_duck_runs(files, known)
    for file in (file for file in files if file.contents.cards):
        if not file.is_sound or file.part_of or file.contents.derived:
            continue
        claims: dict[tuple[object, Card], CardClaim] = {}
        for position, run in enumerate(file.contents.cards, 1):
            card = Card(file, run.card_number if file.is_card else run.line)
            if run.duck_pass is not None:
                slots = [(folder, run.game_id, run.duck_pass) for folder in (file.folder, *twins.get(file.folder, ()))]
                address: object = next((slot for slot in slots if slot in known), slots[0])
            elif (address := (run.guid, game_of(run.game_id))) not in known:
                address = run.guid or (file.contents.sha256, run.card_number, run.game_id)
            if not speaks_of_its_file(file, run) and (file.is_card or run.guid in known or (run.guid and run.actions)):
                claims.setdefault((address, card), CardClaim(card, [])).runs.append((position, run))
        for (address, _), claim in claims.items():
            if address not in known:
                position, run = claim.runs[0]
                key = run.guid or f"{file.item.source}/{file.item.path}#{position}"
                known[address] = Play(key, run.game_id, duck_pass=run.duck_pass)
                yield known[address]
            known[address].claims.append(claim)


def _copied_duck_runs(files: list[File], known: dict[object, Play]) -> dict[Folder, list[Folder]]:
    """For each folder, those with a copy of one of its cards. Equal counts prove that only with a time or a log."""
    holders, plays = defaultdict(list), defaultdict(set)
    for file in files:
        if file.duck_pass is not None and file.contents.steps:
            plays[file.folder].add(known.get((file.folder, file.game_id, file.duck_pass)))
        elif file.is_card and any(run.duck_pass is not None for run in file.contents.cards):
            holders[file.contents.sha256].append(file)
    twins: dict[Folder, dict[Folder, None]] = defaultdict(dict)
    for first, *rest in holders.values():
        has_time = bool(first.contents.cards[0].about.opened_at)
        for card, other in permutations([first, *rest], 2):
            if has_time or (plays[card.folder] & plays[other.folder]) - {None}:
                twins[card.folder][other.folder] = None
    return {folder: list(others) for folder, others in twins.items()}


def speaks_of_its_file(file: File, run: CardRun) -> bool:
    """A card at the end of a recording is of that recording even if it names no guid, or only others."""
    if file.is_card or game_of(run.game_id) != game_of(file.game_id):
        return False
    guids = {session.guid for session in file.contents.sessions} - {None}
    return not any(each.guid in guids and each.game_id == run.game_id for each in file.contents.cards)


def _plays_of_blanks(
    files: list[File], known: dict[object, Play], plays: list[Play], game_ids: Collection[str]
) -> Iterator[Play]:
    """Ties each file with no steps to its play, and yields the plays that nothing else knows."""
    expected: dict[Folder, list[Play]] = defaultdict(list)
    for unrecorded in (play for play in plays if not play.pieces):
        if (holder := unrecorded.claims[0].card.file).is_official_card or not holder.is_card:
            expected[holder.folder].append(unrecorded)
    occupied = {file.folder for file in files if file.contents.steps or (file.is_sound and file.contents.cards)}
    for file in files:
        if file.contents.steps or file.is_sound or file.item.kind == "config":
            continue
        addresses = list(_addresses(file, None, file.duck_pass))
        play = next((known[address] for address in addresses if address in known), None)
        if _is_bystander(file, is_known=play is not None) or (
            file.is_official_card and (play or not addresses) and file.folder in occupied
        ):
            continue
        game_id = file.game_id if file.game_id in game_ids else _game_in(file, game_ids) or file.game_id
        # Only a guid or a pass in its name would show that it is not the file that a card beside it lacks.
        if not play and file.name.style in {"agent", "other"}:
            lacking = (each for each in expected[file.folder] if not each.blanks)
            play = next((each for each in lacking if not game_id or game_of(each.game_id) == game_of(game_id)), None)
        if not play:
            yield (play := Play(f"{file.item.source}/{file.item.path}", game_id, duck_pass=file.duck_pass))
        known |= dict.fromkeys(addresses, play)
        play.blanks.append(file)
        play.files.append(file)


def _is_bystander(file: File, *, is_known: bool) -> bool:
    """Whether no writer wrote it, as with a log of model calls. Of an empty file, only the name can tell."""
    name = file.name
    if not file.contents.is_foreign or (name.style != "other" and not name.suffix):
        return False
    is_side_log = name.is_of_model_calls or (is_known and name.suffix.strip("._-").isalpha())
    return file.contents.lines > 0 or not (name.game_id or name.uuid) or is_side_log


def _game_in(file: File, game_ids: Collection[str]) -> str | None:
    """The known game id that its path holds."""
    path = file.item.path.removeprefix(file.item.prefix)
    return max((each for each in game_ids if re.search(rf"{re.escape(each)}(?!_\d)", path)), key=len, default=None)


def with_logs_named_by_cards(files: list[File]) -> list[File]:
    """A Duck log that lost its name takes its game and pass from a spare card with the same counts.

    The history that stood in for it is then left out.
    """
    logs = [file for file in files if file.writer is duck.WRITER and not file.item.made]
    taken: set[_Slot] = {(log.folder, log.game_id, log.duck_pass) for log in logs}
    spare = defaultdict(list)
    for file in files:
        for run in file.contents.cards:
            if run.duck_pass is not None:
                spare[file.folder, run.actions, run.levels_completed].append(run)
    for log in (log for log in logs if log.duck_pass is None):
        for run in spare[log.folder, log.contents.sessions[0].actions, log.contents.most_levels]:
            if (slot := (log.folder, run.game_id, run.duck_pass)) not in taken and log.game_id in {None, run.game_id}:
                log.game_id, log.name = run.game_id, log.name._replace(duck_pass=str(run.duck_pass))
                taken.add(slot)
                break
    return [file for file in files if not (file.item.made and (file.folder, file.game_id, file.duck_pass) in taken)]
