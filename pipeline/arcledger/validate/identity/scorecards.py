"""A scorecard, and its id."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

from arcledger.formats.names import Folder
from arcledger.validate.identity.files import File
from arcledger.validate.identity.plays import Card, Play

# What shows that its plays were one evaluation: an official card, a stated id, a Duck run, or only their folder.
Evidence = Literal["card", "id", "duck", "folder"]


@dataclass(eq=False)
class Scorecard:
    kind: Evidence
    folder: Folder
    name: str  # Its id, unless a scorecard in another folder has this name too.
    suffix: tuple[str, ...] = ()  # What tells it from the others in its folder.
    plays: dict[Play, list[File]] = field(default_factory=dict)  # Each with the files that put it here.
    cards: list[Card] = field(default_factory=list)
    copies: "list[Scorecard]" = field(default_factory=list)
    unplaced: set[Play] = field(default_factory=set)  # Those that may have been in another pass of its folder.

    @property
    def files(self) -> list[File]:
        """Its recordings and then its cards, with those of its copies."""
        own = chain(*self.plays.values(), (card.file for card in self.cards))
        return [*own, *(file for copy in self.copies for file in copy.files)]

    @property
    def place(self) -> object:
        """Where its agent's evaluations lie: the user's name for them, a Duck run, or the folder above."""
        return self.label or (self.folder if self.kind in {"duck", "folder"} else self.folder[:-1])

    @property
    def label(self) -> str | None:
        labelled = [file for file in self.files if file.label]
        return min(labelled, key=lambda file: not file.group).label if labelled else None


def ids_of(scorecards: list[Scorecard]) -> dict[Scorecard, str]:
    """Its name, or its path if another folder has a namesake, and a number if that is taken too."""
    folders_with_name = Counter(name for name, _ in {(each.name, each.folder) for each in scorecards})
    ids, taken = dict[Scorecard, str](), set[str]()
    for each in scorecards:
        if folders_with_name[each.name] == 1:
            path: tuple[str, ...] = (each.name,)
        elif each.folder[-1] == each.name or len(each.folder) == 1:
            path = each.folder
        else:
            path = (*each.folder, each.name)
        wanted, number = "/".join([*path, *each.suffix]), 1
        ids[each] = wanted
        while ids[each] in taken:
            number += 1
            ids[each] = f"{wanted}-{number}"
        taken.add(ids[each])
    return ids
