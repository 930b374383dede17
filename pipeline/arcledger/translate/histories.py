"""The steps that Duck's `benchmark.json` lists, for each run whose own log is missing."""

import dataclasses
import hashlib
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate

from msgspec.structs import replace

from arcledger.formats.inputs import Input, Made, Opener
from arcledger.formats.names import folder_of, read_name
from arcledger.formats.step_shapes import ActionData
from arcledger.formats.writers import duck
from arcledger.runtime.problems import UnreadableError
from arcledger.sources.origin import Origin
from arcledger.translate.shelf import Action, Shelf
from arcledger_schemas.domain import RESET

type _Slot = tuple[str | None, int]  # A game id and a pass.


def with_histories(origin: Origin) -> Origin:
    cards = [i for i in origin.inputs if i.kind == "scorecard" and not i.made and "benchmark" in i.path.lower()]
    if not cards:
        return origin
    logged: dict[object, set[_Slot]] = defaultdict(set)
    # A file with more in its name may be no log. If it turns out to be one, it displaces the history then.
    named = [(item, read_name(item.path).duck_slot) for item in origin.inputs if item.kind == "recording"]
    for item, slot in (*named, *((each.item, each.duck_slot) for each in origin.withdrawn)):
        if slot:
            logged[duck.run_folder(folder_of(item))].add(slot)
    shelf, plays = Shelf(origin.caches), []
    copies = defaultdict(list)
    for card in cards:
        copies[card.sha256 or hashlib.sha256(_text(card)).hexdigest()].append(card)
    for sha256, (card, *others) in copies.items():
        homes = [logged[duck.run_folder(folder_of(each))] for each in (card, *others)]
        slots = set[_Slot]().union(*homes)
        make = partial(_plays, card, sha256, slots, shelf)
        plays += (own := shelf.remembered(f"{card.source} {card.path}", (card, sorted(slots)), make))
        homes[0] |= {(str(play.made.game_id), play.made.duck_pass or 0) for play in own if play.made}
    return dataclasses.replace(origin, inputs=origin.inputs + plays)


def _text(card: Input) -> bytes:
    with suppress(UnreadableError), Opener() as opener:  # `validate` reports it.
        return opener.document(card)
    return b""


def _plays(card: Input, sha256: str, logged: Container[_Slot], shelf: Shelf) -> list[Input]:
    plays, passes = [], Counter[str]()
    for run in duck.histories_in(_text(card)):
        number = passes[run.game_id] if run.pass_index is None else run.pass_index
        passes[run.game_id] += run.pass_index is None
        if run.is_whole and run.has_actions and (run.game_id, number) not in logged:
            made = Made(duck.NAME, (sha256,), run.game_id, duck_pass=number)
            play = replace(card, kind="recording", path=f"{card.path}#{run.game_id.replace('/', '_')}_p{number}")
            plays.append(shelf.holding(replace(play, made=made), *shelf.put(_lines(run))))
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
