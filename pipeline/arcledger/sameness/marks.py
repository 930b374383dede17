"""What a recording or a card says of its play. Growth and repair add to that, and never contradict it."""

import re
from collections import defaultdict
from contextlib import suppress

from arcledger.formats.about import read_about
from arcledger.formats.cards import read_scorecard
from arcledger.formats.documents import parse_fields
from arcledger.formats.inputs import Input, Opener
from arcledger.formats.lines import Notes, decode_block
from arcledger.formats.step_shapes import NumberedStep
from arcledger.runtime.credentials import BLANK
from arcledger.runtime.problems import UnreadableError
from arcledger_schemas.domain import ACTIONS

type _Marks = dict[object, set[object]]  # What a file says under each heading.


def contradict(ours: _Marks, theirs: _Marks) -> bool:
    """An id decides where both have one. Otherwise they must differ on a step, a thought or a completed level."""
    shared = ours.keys() & theirs.keys()
    # A card whose date was corrected still has its plays to the instant, though one of the two may list fewer.
    if any(ours[each] <= theirs[each] or theirs[each] <= ours[each] for each in shared & {"began", "lasted"}):
        return False
    return any(_differ(ours[heading], theirs[heading]) for heading in shared & {"id"} or shared)


def _differ(ours: set[object], theirs: set[object]) -> bool:
    """What is blanked depends on the rules and on the credentials known, so a blank stands for any text."""
    texts = ((a, b) for a in ours for b in theirs if isinstance(a, str) and isinstance(b, str))
    return ours.isdisjoint(theirs) and not any(_fits(a, b) or _fits(b, a) for a, b in texts)


def _fits(blanked: str, text: str) -> bool:
    first, *rest = re.split(rf"{BLANK}|(?<=[: ])null\b", blanked)
    place = len(first) if rest and text.startswith(first) and text.endswith(rest[-1]) else -1
    for part in rest:
        if place < 0 or (place := text.find(part, place)) < 0:
            return False
        place += len(part)
    return place >= 0


def guids_in(item: Input) -> tuple[str, ...]:
    """Those of the sessions that begin near the start of a recording."""
    return tuple(sorted(map(str, marks_of(item, only_ids=True).get("id", ()))))


def marks_of(item: Input, *, only_ids: bool = False) -> _Marks:
    marks: _Marks = defaultdict(set)
    with suppress(UnreadableError), Opener() as opener:
        if item.kind == "recording":
            _mark_steps(marks, item, opener, only_ids)
        elif item.kind == "scorecard":
            _mark_card(marks, opener.document(item))
        elif isinstance(settings := parse_fields(opener.document(item)), dict):
            marks["id"] = {read_about(settings).opened_at}
    return {heading: known for heading, values in marks.items() if (known := values - {None})}


def _mark_steps(marks: _Marks, item: Input, opener: Opener, only_ids: bool) -> None:
    notes, position = Notes(), 0
    for first_line, block in opener.jsonl(item):
        decoded = decode_block(block, first_line, notes)
        marks["id"] |= {step.data.guid for step in decoded.steps if step.data.guid}
        if marks["id"] or only_ids or notes.is_abandoned:
            return
        for step in decoded.steps:
            position += 1
            action, is_numbered = step.data.action_input, isinstance(step, NumberedStep)
            # Without numbers, a line that cannot be read would shift all that follow it.
            if action and action.id in {*ACTIONS, *range(len(ACTIONS))} and (is_numbered or not notes.problems):
                place = step.number if isinstance(step, NumberedStep) else position
                marks["step", place].add(repr((action.id, action.data, step.data.levels_completed, step.data.score)))
        for _, aside in notes.asides:
            marks["turn", aside.turn].add(aside.thought or None)
        notes.asides.clear()


def _mark_card(marks: _Marks, text: bytes) -> None:
    runs = read_scorecard(text)
    # Only fractions of a second rule out a coincidence.
    marks["began"] = {(run.game_id, run.started_at) for run in runs if "." in (run.started_at or "")}
    if any(run.seconds and not run.seconds.is_integer() for run in runs):
        marks["lasted"] = {(run.game_id, run.seconds, *(run.level_actions or ())) for run in runs}
    for run in runs:
        marks["id"].add(run.card_id or run.guid or run.about.opened_at)
        marks["game"].add(run.game_id)
        for level, actions in enumerate((run.level_actions or [])[: run.levels_completed or 0]):
            marks["level", run.game_id, run.duck_pass, level].add(actions)
