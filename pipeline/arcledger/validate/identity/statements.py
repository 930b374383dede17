"""What the files say of each scorecard: its card, the settings beside it, and any `arcledger.json` in or above it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import chain
from typing import NamedTuple

from arcledger.formats.about import RUN_META, About, merged, overruled
from arcledger.formats.names import Folder
from arcledger.runtime.filenames import is_declaration
from arcledger.validate.identity.files import File
from arcledger.validate.identity.scorecards import Scorecard


class Statement(NamedTuple):
    about: About  # All that is said, with what is declared over the rest.
    declared: About
    has_card: bool  # Without one, a fact that it lacks is unknown and not absent.
    own_tags: tuple[str, ...]  # On a card that itself names its agent.
    files: list[File]  # Its settings and declarations.


class Statements:
    def __init__(self, files: list[File]) -> None:
        self._settings: dict[Folder, list[File]] = defaultdict(list)
        self._declarations: dict[Folder, list[File]] = defaultdict(list)
        for file in (file for file in files if file.item.kind == "config" and file.is_sound):
            (self._declarations if is_declaration(file.item.path) else self._settings)[file.folder].append(file)
            if file.item.path.endswith(RUN_META):  # It lies in a folder of its own, beside its recording.
                self._settings[file.folder[:-1]].append(file)

    def of(self, scorecard: Scorecard) -> Statement:
        folders = list(dict.fromkeys(file.folder for file in scorecard.files))
        settings = [file for folder in folders for file in self._settings.get(folder, ())]
        declarations = list(dict.fromkeys(file for folder in folders for file in self._declarations_over(folder)))
        on_cards = list(_said_on_cards(scorecard))
        said = merged(
            chain(
                (file.player for file in scorecard.files),
                on_cards,
                (about for file in settings for about in _said_in(file, scorecard)),
            )
        )
        declared = reduce(overruled, (about for file in reversed(declarations) for about in file.abouts), About())
        about = overruled(said, declared)
        has_card = about != About() or any(file.is_official_card for file in scorecard.files)
        own_tags = tuple(tag for card in on_cards if card.agent for tag in card.tags)
        return Statement(about, declared, has_card, own_tags, settings + declarations)

    def is_of_a_competition(self, file: File) -> bool:
        return any(about.is_competition for each in self._declarations_over(file.folder) for about in each.abouts)

    def _declarations_over(self, folder: Folder) -> Iterator[File]:
        """The nearest first."""
        for depth in range(len(folder), 0, -1) if self._declarations else ():
            yield from self._declarations.get(folder[:depth], ())


def _said_on_cards(scorecard: Scorecard) -> Iterator[About]:
    """By its own cards or, if it has none, by those that lie beside it."""
    alike = (scorecard, *scorecard.copies)
    own, folders = {card for each in alike for card in each.cards}, {each.folder for each in alike}
    runs = [
        claim.runs[0][1]
        for play in scorecard.plays
        for claim in play.claims
        if claim.card in own or (not own and claim.card.file.folder in folders)
    ]
    return (run.about for run in sorted(runs, key=lambda run: run.events is None))


def _said_in(settings: File, scorecard: Scorecard) -> list[About]:
    """The benchmarking harness describes each game, and names it as its recording's name begins."""
    if not settings.item.path.endswith(RUN_META):
        return settings.abouts
    names = [file.item.path.rpartition("/")[2] for file in scorecard.files]
    is_beside = any(file.folder == settings.folder for file in scorecard.files)
    own = (each for each in settings.abouts if is_beside or any(name.startswith(f"{each.agent}.") for name in names))
    return [About(model=about.model, commit=about.commit, is_dirty=about.is_dirty) for about in own]
