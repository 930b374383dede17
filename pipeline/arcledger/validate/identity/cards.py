"""Which card speaks for which play."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from arcledger.read.cards import CardRun
from arcledger.validate.contents import Play
from arcledger.validate.identity.files import File
from arcledger.validate.identity.passes import is_log, slot_of_log, slot_of_run


@dataclass(slots=True)
class Claim:
    """A run on a card, and the play that it is of."""

    file: File
    position: int
    run: CardRun
    play_key: str
    is_by_file: bool
    scorecard_id: str | None = None


def choose_claims(files: list[File]) -> dict[str, list[Claim]]:
    """For each play, the runs on its fullest card, which is the latest. A card file says more than a card line."""
    # A card beside a copy of a Duck log is of the same play as the log that is counted.
    beside = [file.duck_card for file in files if file.duck_card]
    moved = {repr(card.slot): repr(slot_of_log(card.log)) for card in beside if card.slot != slot_of_log(card.log)}
    for file in (file for file in files if is_log(file) and file.is_used):
        moved.pop(repr(slot_of_log(file)), None)
    cards: dict[str, dict[object, list[Claim]]] = defaultdict(lambda: defaultdict(list))
    for file in filter(_may_hold_a_card, files):
        for claim in _claims_in(file):
            claim.play_key = moved.get(claim.play_key, claim.play_key)
            snapshot = claim.run.card_number if file.is_card else claim.run.line
            cards[claim.play_key][file, snapshot].append(claim)
    return {key: min(rivals.values(), key=_rank) for key, rivals in cards.items()}


def play_key_of(file: File, play: Play, claims: dict[str, list[Claim]]) -> str:
    key = repr(slot_of_log(file)) if is_log(file) else f"{_game(file.game_id)}/{play.guid}"
    return key if key in claims and not file.contents.derived else str(file.contents.sha256)


def _game(game_id: str | None) -> str:
    return (game_id or "").partition("-")[0]


def _may_hold_a_card(file: File) -> bool:
    """A copy that is not counted may be the one that has the card."""
    is_same_bytes = file.copy_of is not None and file.copy_of.contents.sha256 == file.contents.sha256
    return bool(file.contents.cards) and file.is_sound and not (is_same_bytes or file.part_of or file.contents.derived)


def _claims_in(file: File) -> Iterator[Claim]:
    sha256, runs = str(file.contents.sha256), file.contents.cards
    guids = {play.guid for play in file.contents.plays if play.guid}
    named_game_ids = {run.game_id for run in runs if run.guid in guids}
    for position, run in enumerate(runs, 1):
        # A card at the end of a recording speaks of that recording even if it names no guid, or only others.
        if not file.is_card and _game(run.game_id) == _game(file.game_id) and run.game_id not in named_game_ids:
            yield Claim(file, position, run, sha256, True)
        elif run.duck_pass is not None:
            yield Claim(file, position, run, repr(slot_of_run(file, run)), False)
        elif run.guid or file.is_card:
            yield Claim(file, position, run, f"{_game(run.game_id)}/{run.guid or (sha256, run.card_number)}", False)


def _rank(card: list[Claim]) -> tuple[object, ...]:
    file, run = card[0].file, card[0].run
    actions = sum(claim.run.actions or 0 for claim in card)
    return -actions, not file.is_card, run.events is None, file.item.source, file.item.path, -(run.line or 0)
