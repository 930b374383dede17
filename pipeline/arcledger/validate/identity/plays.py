"""A play, with its files, the card that speaks for it, and the files that should have held it."""

from collections.abc import Hashable
from typing import NamedTuple

import msgspec

from arcledger.formats.cards import CardRun
from arcledger.sameness.sessions import can_be_told_from_copies, outline_of
from arcledger.validate.identity.files import File
from arcledger.validate.identity.pieces import Piece
from arcledger_schemas.codes import FindingCode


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
        runs = [run for claim in self.claims for _, run in claim.runs]
        return can_be_told_from_copies([piece.session for piece in self.pieces], runs)

    @property
    def outline(self) -> Hashable:
        """Equal for the same play, and for two that nothing tells apart."""
        if self.is_proven:
            return self
        runs = [run for _, run in claim.runs] if (claim := self.claim) else []
        return self.game_id, self.duck_pass, outline_of([piece.session for piece in self.pieces], runs)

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
