"""What every command and stage starts from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from arcledger.formats.inputs import Input
from arcledger.formats.names import read_name
from arcledger.project.params import Params, Source
from arcledger.runtime.problems import Problem
from arcledger.store.entries import StoredFile


class Withdrawn(NamedTuple):
    """A recording that the user left out. A card must not bring its plays back."""

    item: Input
    guids: tuple[str, ...]  # Or other signs of its play.

    @property
    def duck_slot(self) -> tuple[str | None, int] | None:
        """The game id and the pass, which stand in for the guid of a Duck log. Any other name needs signs of a play."""
        name = read_name(self.item.path)
        return (name._replace(suffix="") if self.guids else name).duck_slot


@dataclass(frozen=True)
class Origin:
    """The files to read and how to treat them. A project and bare paths differ only in how this is made."""

    inputs: list[Input]  # Metadata comes oldest revision first.
    sources: Mapping[str, Source]
    params: Params
    caches: Path
    scratch: Path
    pulls: Callable[[], Sequence[StoredFile]] = tuple  # Each time that a file was taken into the store.
    problems: Sequence[tuple[Input, Problem]] = ()  # What only the files' history shows.
    withdrawn: Sequence[Withdrawn] = ()
    root: Path = Path()  # Where the names of mappings start from.
    is_prepared: bool = False  # Its logs, histories and lists of actions have been written out as recordings.
