"""Tying the runs on cards to plays."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

from arcledger.formats.cards import CardRun
from arcledger.formats.names import Folder, game_of
from arcledger.formats.writers import duck
from arcledger.validate.identity.files import File
from arcledger.validate.identity.plays import Card, CardClaim, Play

# What a card or a file's name may know a play by: a guid, a guid and a game, or a Duck run, a game id and a pass.
type Addresses = dict[object, Play]
type _Slot = tuple[Folder, str | None, int | None]


def plays_on_cards(files: list[File], known: Addresses) -> Iterator[Play]:
    """Gives each play its claims, and yields the plays that only a card knows."""
    copied_runs = _copied_duck_runs(files, known)
    for file in files:
        if not file.contents.cards or not file.is_sound or file.part_of or file.contents.derived:
            continue
        for (address, _), claim in _claims_in(file, known, copied_runs.get(file.folder, [])).items():
            if address not in known:
                position, run = claim.runs[0]
                known[address] = Play(run.guid or f"{file.key}#{position}", run.game_id, duck_pass=run.duck_pass)
                yield known[address]
            known[address].claims.append(claim)


def _claims_in(file: File, known: Addresses, copies: list[Folder]) -> dict[tuple[object, Card], CardClaim]:
    claims: dict[tuple[object, Card], CardClaim] = {}
    for position, run in enumerate(file.contents.cards, 1):
        # A card on a recording's line also lists games that were only opened.
        shows_a_play = file.is_card or run.guid in known or (run.guid and run.actions)
        if shows_a_play and not speaks_of_its_file(file, run):
            card = Card(file, run.card_number if file.is_card else run.line)
            claim = claims.setdefault((_address_of(run, file, known, copies), card), CardClaim(card, []))
            claim.runs.append((position, run))
    return claims


def _address_of(run: CardRun, file: File, known: Addresses, copies: list[Folder]) -> object:
    if run.duck_pass is not None:
        slots = [(folder, run.game_id, run.duck_pass) for folder in (file.folder, *copies)]
        return next((slot for slot in slots if slot in known), slots[0])
    if (run.guid, game_of(run.game_id)) in known:
        return run.guid, game_of(run.game_id)
    return run.guid or (file.contents.sha256, run.card_number, run.game_id)


def _copied_duck_runs(files: list[File], known: Addresses) -> dict[Folder, list[Folder]]:
    """For each folder, those with a copy of one of its cards. Two are copies only if they share a time or a log."""
    cards_by_hash, logged = defaultdict(list), defaultdict(set)
    for file in files:
        if file.duck_pass is not None and file.contents.steps:
            logged[file.folder].add(known.get((file.folder, file.game_id, file.duck_pass)))
        elif file.is_card and any(run.duck_pass is not None for run in file.contents.cards):
            cards_by_hash[file.contents.sha256].append(file)
    copies: dict[Folder, dict[Folder, None]] = defaultdict(dict)
    for cards in cards_by_hash.values():
        has_time = bool(cards[0].contents.cards[0].about.opened_at)
        for card, other in permutations(cards, 2):
            if has_time or (logged[card.folder] & logged[other.folder]) - {None}:
                copies[card.folder][other.folder] = None
    return {folder: list(others) for folder, others in copies.items()}


def speaks_of_its_file(file: File, run: CardRun) -> bool:
    """A card at the end of a recording is of that recording even if it names no guid, or only others."""
    if file.is_card or game_of(run.game_id) != game_of(file.game_id):
        return False
    guids = {session.guid for session in file.contents.sessions} - {None}
    return not any(each.guid in guids and each.game_id == run.game_id for each in file.contents.cards)


def with_logs_named_by_cards(files: list[File]) -> list[File]:
    """A Duck log that lost its name takes its game and pass from a card beside it with the same counts and no log.

    The history that stood in for it is then left out.
    """
    logs = [file for file in files if file.writer is duck.WRITER and not file.item.written_out]
    logged: set[_Slot] = {(log.folder, log.game_id, log.duck_pass) for log in logs}
    runs_by_counts = defaultdict(list)
    for file in files:
        for run in file.contents.cards:
            if run.duck_pass is not None:
                runs_by_counts[file.folder, run.actions, run.levels_completed].append(run)
    for log in logs:
        counts = log.folder, log.contents.sessions[0].actions, log.contents.most_levels
        for run in runs_by_counts[counts] if log.duck_pass is None else ():
            slot = log.folder, run.game_id, run.duck_pass
            if slot not in logged and log.game_id in {None, run.game_id}:
                log.game_id, log.name = run.game_id, log.name._replace(duck_pass=str(run.duck_pass))
                logged.add(slot)
                break
    return [
        file for file in files if not (file.item.written_out and (file.folder, file.game_id, file.duck_pass) in logged)
    ]
