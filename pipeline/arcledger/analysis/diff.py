"""Finding where two recordings part."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import dropwhile, zip_longest

from arcledger.analysis.one_recording import Recording
from arcledger.runtime.database import Row
from arcledger.runtime.terminal import count_of
from arcledger_schemas.domain import RESET

COLUMNS = ("what", "step", "a", "b", "a_line", "b_line", "a_reasoning", "b_reasoning")


@dataclass
class Difference:
    rows: list[Row]
    notes: list[str]


def diff(a: Recording, b: Recording) -> Difference:
    """Compares each side's leading run. Step n is its nth counted action, as in the viewer."""
    notes = [
        f"{name} has {len(side.runs)} runs. Its run {side.runs[0]['run']} went furthest, and is compared."
        for name, side in (("A", a), ("B", b))
        if len(side.runs) > 1
    ]
    if a.game_id != b.game_id:
        is_one_game = len({str(side.game_id).partition("-")[0] for side in (a, b)}) == 1
        what = "versions" if is_one_game else "games and versions"
        notes.append(f"Warning: the {what} differ. A is {a.game_id} and B is {b.game_id}.")
    pairs = list(zip_longest(_numbered(a), _numbered(b)))
    rows = []
    for what, key, show in _ASPECTS:
        if lacking := [name for name, side in (("A", a), ("B", b)) if all(step[key] is None for step in side.steps)]:
            notes.append(f"The {what} cannot be compared: {' and '.join(lacking)} recorded none.")
        elif row := _first_difference(what, pairs, key, show):
            rows.append(row)
            notes.append(f"The {what} first differ at step {row['step']}.")
        else:
            notes.append(f"The {what} are the same{'' if what == 'actions' else ' as far as both go'}.")
    spent: list[list[int]] = [side.runs[0]["level_actions"] if side.runs else [] for side in (a, b)]
    for level, counts in enumerate(zip_longest(*spent), 1):
        rows.append(dict.fromkeys(COLUMNS) | {"what": f"actions on level {level}", "a": counts[0], "b": counts[1]})
    return Difference(rows, notes)


def _action(step: Row) -> str:
    return str(step["action"]) + (f" ({step['x']}, {step['y']})" if step["x"] is not None else "")


_ASPECTS: tuple[tuple[str, str, Callable[[Row], str]], ...] = (
    ("actions", "action", _action),
    ("frames", "frame_hash", lambda step: str(step["frame_hash"])),
    ("results", "state", lambda step: f"{step['state']} after {count_of(step['levels_completed'], 'level')}"),
)


def _numbered(recording: Recording) -> list[Row | None]:
    """Step 0 is the opening RESET, which some writers keep and others do not."""
    if recording.runs:
        steps = [step for step in recording.steps if step["run"] == recording.runs[0]["run"]]
        return [None if steps[0]["is_counted"] else steps[0], *(step for step in steps if step["is_counted"])]
    played = (
        step for step in dropwhile(lambda step: step["action"] == RESET, recording.steps) if not step["is_ignored"]
    )
    return [recording.steps[0] if recording.steps[0]["action"] == RESET else None, *played]


def _first_difference(
    what: str, pairs: list[tuple[Row | None, Row | None]], key: str, show: Callable[[Row], str]
) -> Row | None:
    for number, (a, b) in enumerate(pairs):
        if a and b:
            differs = a[key] is not None and b[key] is not None and show(a) != show(b)
        else:
            differs = number > 0 and what == "actions"
        if differs:
            sides = [
                (show(step), step["line"], step["reasoning"]) if step else ("ended", None, None) for step in (a, b)
            ]
            return dict(
                zip(COLUMNS, (what, number, *(cell for pair in zip(*sides, strict=True) for cell in pair)), strict=True)
            )
    return None
