"""The steps that Duck's `benchmark.json` lists, for each run whose own log is missing."""

import dataclasses
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from arcledger.formats.inputs import Input, Opener, WrittenOut
from arcledger.formats.names import Folder, folder_of, read_name
from arcledger.formats.step_shapes import ActionData
from arcledger.formats.writers import duck
from arcledger.runtime.problems import UnreadableError
from arcledger.runtime.workers import Compute, run_jobs
from arcledger.sources.jobs import plan_jobs
from arcledger.sources.origin import Origin, Withdrawn
from arcledger.store.selection import is_named_by
from arcledger.translate.shelf import Action, Shelf
from arcledger_schemas.domain import RESET

type _Slot = tuple[str | None, int]  # A game id and a pass.
_JOB_BYTES = 6 * 2**20  # A byte of history costs more than one of a recording, so a job holds fewer.


class _Benchmark(NamedTuple):
    """One content of a `benchmark.json`, wherever it lies."""

    card: Input
    sha256: str
    folders: list[Folder]  # Of the card, and then of its copies.
    logged: list[_Slot]  # The plays that have a log in one of those.

    @property
    def name(self) -> str:
        return f"{self.card.source} {self.card.path}"


def with_histories(origin: Origin) -> Origin:
    if not (benchmarks := _benchmarks_in(origin)):
        return origin
    plays, withdrawn, taken = [], list(origin.withdrawn), set[tuple[Folder, _Slot]]()
    for benchmark, own in zip(benchmarks, _written_out(benchmarks, origin), strict=True):
        for play in own:
            if is_named_by(origin.sources[play.source].exclude, play):
                withdrawn.append(_as_excluded_log(play))
            # Another card of the same run may have given it already.
            elif not any((folder, _slot_of(play)) in taken for folder in benchmark.folders):
                plays.append(play)
        taken |= {(benchmark.folders[0], _slot_of(play)) for play in own}
    return dataclasses.replace(origin, inputs=origin.inputs + plays, withdrawn=withdrawn)


def _as_excluded_log(play: Input) -> Withdrawn:
    """Under the name that its log would have, by which the cards are kept from bringing it back."""
    (game_id, number), (folder, slash, _) = _slot_of(play), play.path_of_file.rpartition("/")
    return Withdrawn(replace(play, path=f"{folder}{slash}{game_id}_p{number}_events.jsonl", written_out=None), ())


def _benchmarks_in(origin: Origin) -> list[_Benchmark]:
    copies = defaultdict(list)
    for item in origin.inputs:
        if item.kind == "scorecard" and not item.written_out and "benchmark" in item.path.lower():
            copies[item.sha256 or hashlib.sha256(_text(item)).hexdigest()].append(item)
    logged, benchmarks = _logged_plays(origin) if copies else {}, []
    for sha256, cards in copies.items():
        folders = [duck.run_folder(folder_of(card)) for card in cards]
        slots = {slot for folder in folders for slot in logged.get(folder, ())}
        benchmarks.append(_Benchmark(cards[0], sha256, folders, sorted(slots)))
    return benchmarks


def _logged_plays(origin: Origin) -> dict[Folder, set[_Slot]]:
    """A left-over file, or one with more in its name, may not be the play's log. If it is, it displaces the history."""
    logged = defaultdict(set)
    logs = (item for item in origin.inputs if item.kind == "recording" and not item.is_left_over)
    named = [(item, read_name(item.path).duck_slot) for item in logs]
    for item, slot in (*named, *((each.item, each.duck_slot) for each in origin.withdrawn)):
        if slot:
            logged[duck.run_folder(folder_of(item))].add(slot)
    return logged


def _written_out(benchmarks: list[_Benchmark], origin: Origin) -> list[list[Input]]:
    """The plays of each. Dask's workers may lack this clone's cache, so these jobs stay on its own cores."""
    shelf, compute = Shelf(origin.caches), Compute(origin.params.compute.workers)
    plays = {each.name: shelf.recall(each.name, each) for each in benchmarks}
    due = [each for each in benchmarks if plays[each.name] is None]
    jobs = plan_jobs([each.card for each in due], compute, can_stripe=False, job_bytes=_JOB_BYTES)
    batches = [[due[part.number] for part in job] for job in jobs]
    run_jobs(partial(_write_out, shelf=shelf), batches, plays.update, compute, "Reading histories", more_follow=True)
    return [plays[each.name] or [] for each in benchmarks]


def _write_out(benchmarks: list[_Benchmark], shelf: Shelf) -> dict[str, list[Input] | None]:
    return {each.name: shelf.keep(each.name, each, _plays(each, shelf)) for each in benchmarks}


def _slot_of(play: Input) -> _Slot:
    assert play.written_out
    return play.written_out.game_id, play.written_out.duck_pass or 0


def _text(card: Input) -> bytes:
    with suppress(UnreadableError), Opener() as opener:  # `validate` reports it.
        return opener.document(card)
    return b""


def _plays(benchmark: _Benchmark, shelf: Shelf) -> list[Input]:
    card, sha256, logged = benchmark.card, benchmark.sha256, set(benchmark.logged)
    plays, passes = [], Counter[str]()
    for run in duck.histories_in(_text(card)):
        number = passes[run.game_id] if run.pass_index is None else run.pass_index
        passes[run.game_id] += run.pass_index is None
        if run.is_whole and run.has_actions and (run.game_id, number) not in logged:
            written_out = WrittenOut(duck.NAME, (sha256,), run.game_id, duck_pass=number)
            play = replace(card, kind="recording", path=f"{card.path}#{run.game_id.replace('/', '_')}_p{number}")
            plays.append(shelf.holding(replace(play, written_out=written_out), *shelf.put(_lines(run))))
    return plays


def _lines(run: duck.History) -> Iterator[bytes]:
    """The history states no results, so each level ends where the run's counts say."""
    ends, levels = Counter(accumulate(run.actions_per_level[: run.levels_completed])), 0
    yield Action(RESET, levels_completed=0).line(None)
    for number, step in enumerate(run.history, 1):
        levels += ends[number]
        sent, place = step.action, step.action.data or ActionData()
        move = Action(
            str(sent.id), place.x, place.y, None, levels, None, step.tokens, output_tokens=step.generated_tokens
        )
        yield move.line(None)
