"""How each play ended, and which evaluations go on from which."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import polars as pl

from arcledger.formats.about import About
from arcledger.formats.cards import CardRun
from arcledger.formats.endings import CRASHED, LOST_MODEL
from arcledger.formats.names import Folder, game_of
from arcledger.formats.thoughts import amount_in
from arcledger.read.timestamps import parse_timestamps
from arcledger.runtime.filenames import is_declaration
from arcledger.validate.identity.plays import Play
from arcledger.validate.identity.scorecards import Scorecard
from arcledger.validate.identity.statements import Statement
from arcledger_schemas.codes import FindingCode

OUT_OF_TIME = "out_of_time"
_STOPPED = {"cancelled", "playing"}


class Ending(NamedTuple):
    """The SQL knows which plays were won, and neither flag holds for those."""

    ending: str | None
    end_note: str | None
    is_cut_short: bool
    is_retried: bool


class Resumptions:
    """A resumed evaluation is one pass with those that it names."""

    def __init__(self, statements: Mapping[Scorecard, Statement]) -> None:
        self._statements = statements
        self._later: dict[Scorecard, set[Scorecard]] = defaultdict(set)  # All that go on from it, however remotely.
        self._passes: dict[Scorecard, list[Scorecard]] = {}
        resumed = {each: self._named_by(each) for each, said in statements.items() if said.about.resumes}
        try:
            latest_first = list(TopologicalSorter(resumed).static_order())[::-1]
        except CycleError as error:
            self._warn(error.args[1][0], "`resumes` leads back to this pass, expected an earlier one")
            return
        for each in latest_first:
            for earlier in resumed.get(each, ()):
                self._later[earlier] |= {each, *self._later[each]}
                joined = list(dict.fromkeys(self.pass_of(each) + self.pass_of(earlier)))
                self._passes |= dict.fromkeys(joined, joined)

    def pass_of(self, scorecard: Scorecard) -> list[Scorecard]:
        return self._passes.get(scorecard, [scorecard])

    def last_of(self, scorecard: Scorecard) -> Scorecard:
        """The one that stands for its pass."""
        return min(self._unresumed(scorecard), key=lambda each: (each.folder, each.name))

    def is_stated_finished(self, scorecard: Scorecard) -> bool | None:
        stated = {self._statements[each].about.is_finished for each in self._unresumed(scorecard)}
        return False if False in stated else None if None in stated else True

    def endings(self, scorecard: Scorecard) -> dict[Play, Ending]:
        said, is_finished = self._statements[scorecard], self.is_stated_finished(scorecard)
        later = {play for each in self._later.get(scorecard, ()) for play in each.plays}
        retried = {game_of(play.game_id) for play in later - scorecard.plays.keys()}
        limits, endings = _limits_in(said.about), {}
        for play in scorecard.plays:
            runs = [run for claim in play.claims for _, run in claim.runs]
            is_stopped_by_time = play.ending in {"gave_up", "cancelled"} and limits.is_time_up(runs)
            ending = OUT_OF_TIME if is_stopped_by_time else play.ending
            if ending in {CRASHED, LOST_MODEL}:
                is_cut_short = True
            elif ending in {"won", "gave_up", OUT_OF_TIME} or limits.are_actions_up(runs) or said.declared.is_finished:
                is_cut_short = False
            else:
                is_cut_short = ending in _STOPPED or is_finished is False
            note = next((run.end_note for run in runs if run.end_note), None)
            endings[play] = Ending(ending, note, is_cut_short, play not in later and game_of(play.game_id) in retried)
        return endings

    def _unresumed(self, scorecard: Scorecard) -> list[Scorecard]:
        return [each for each in self.pass_of(scorecard) if not self._later.get(each)]

    def _named_by(self, scorecard: Scorecard) -> list[Scorecard]:
        """A name is a scorecard's id or the end of its folder's path. Of a Duck run, the same pass is meant."""
        found = []
        for name in self._statements[scorecard].about.resumes:
            path = tuple(part for part in name.replace("\\", "/").split("/") if part not in {"", ".", ".."})
            named = [each for each in self._statements if each.name == name or _lies_at(each, path)]
            named = [each for each in named if (each.folder, each.name) != (scorecard.folder, scorecard.name)]
            # One beside it comes before a namesake elsewhere.
            named = [each for each in named if each.folder[:-1] == scorecard.folder[:-1]] or named
            named = self._held_when_it_began(scorecard, named)
            if len({each.folder for each in named}) > 1:
                self._warn(scorecard, f"`resumes` names {name!r:.80}, which several folders are called, expected one")
            elif not named:
                self._warn(scorecard, f"`resumes` names {name!r:.80}, expected a pass that is among the files")
            else:
                found += [each for each in named if _duck_passes(each) == _duck_passes(scorecard)]
        return found

    def _held_when_it_began(self, scorecard: Scorecard, named: list[Scorecard]) -> list[Scorecard]:
        """Where one folder has held them all, those that lay in it then. Without times, nothing tells."""
        if len({each.folder for each in named}) < 2 or len(set(map(_folder_on_disk, named))) > 1:
            return named
        own, starts = self._start_of(scorecard), {each: start for each in named if (start := self._start_of(each))}
        if not own or len(starts) < len(named):
            return named
        last = max((each for each in named if starts[each] < own), key=starts.__getitem__, default=None)
        return [each for each in named if last and each.folder == last.folder]

    def _start_of(self, scorecard: Scorecard) -> int | None:
        opened = pl.Series([self._statements[scorecard].about.opened_at], dtype=pl.String)
        stated: int | None = parse_timestamps(opened).dt.epoch("us").item()
        return stated or min(filter(None, (play.started_at for play in scorecard.plays)), default=None)

    def _warn(self, scorecard: Scorecard, message: str) -> None:
        for file in self._statements[scorecard].files:
            if is_declaration(file.item.path) and file.abouts[0].resumes:
                file.warn(FindingCode.RESUME_UNKNOWN, message, 1)


def _lies_at(scorecard: Scorecard, path: Folder) -> bool:
    return path in {folder[-len(path) :] for folder in (scorecard.folder, _folder_on_disk(scorecard))}


def _folder_on_disk(scorecard: Scorecard) -> Folder:
    """That is `run` for one that is shown as `run~1`."""
    *above, name = scorecard.folder
    return (*above, re.sub(r"~\d+$", "", name))


def _duck_passes(scorecard: Scorecard) -> set[int | None]:
    return {play.duck_pass for play in scorecard.plays}


class _Limits(NamedTuple):
    """What Duck's `run_config.json` allows a play."""

    minutes: float | None
    actions: float | None

    def is_time_up(self, runs: list[CardRun]) -> bool:
        """To the nearest minute, since Duck can stop half a second short of its limit."""
        lasted = max((round(run.seconds / 60) for run in runs if run.seconds), default=0)
        return bool(self.minutes and lasted and lasted >= round(self.minutes))

    def are_actions_up(self, runs: list[CardRun]) -> bool:
        return bool(self.actions and any((run.actions or 0) >= self.actions for run in runs))


def _limits_in(about: About) -> _Limits:
    config = json.loads(about.config or "{}")
    return _Limits(amount_in(config.get("max_runtime_minutes_per_game")), amount_in(config.get("max_actions")))
