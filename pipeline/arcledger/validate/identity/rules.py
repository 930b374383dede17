"""The rules of docs/reference/totals.md that say whose play is whose. The SQL has those that add plays up."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from arcledger.sources.origin import Withdrawn
from arcledger.validate.identity.agents import Agent, name_agents
from arcledger.validate.identity.endings import Resumptions
from arcledger.validate.identity.files import File
from arcledger.validate.identity.gathering import gather_plays
from arcledger.validate.identity.pieces import Recorded
from arcledger.validate.identity.placing import place_plays
from arcledger.validate.identity.plays import Play
from arcledger.validate.identity.precedence import in_order_without_copies
from arcledger.validate.identity.scorecards import Scorecard
from arcledger.validate.identity.statements import Statement, Statements


class Identity(NamedTuple):
    plays: list[Play]
    statements: dict[Scorecard, Statement]  # In order of precedence. A play that is on several counts on the first.
    resumptions: Resumptions
    agents: dict[Scorecard, Agent]
    said: Statements


def identify(
    files: list[File], recorded: Iterable[Recorded], withdrawn: Sequence[Withdrawn], game_ids: Collection[str]
) -> Identity:
    """`recorded` has the files with steps, each play's together. No step is read from here on."""
    # Rule 1: a play is one session of one game, with the cards and the damaged files that speak of it.
    plays = gather_plays(files, recorded, withdrawn, game_ids)
    # Rule 2: a scorecard is the card that names the play, or else a pass of its folder.
    scorecards = in_order_without_copies(place_plays([play for play in plays if not play.is_human]))
    # Rule 5: any stated difference makes another agent. A resumed evaluation is one with those that it names.
    said = Statements(files)
    statements = {scorecard: said.of(scorecard) for scorecard in scorecards}
    resumptions = Resumptions(statements)
    return Identity(plays, statements, resumptions, name_agents(statements, resumptions, game_ids), said)
