"""The Duck harness: flat events with no timestamp, guid or game id."""

import json
import re
from codecs import BOM_UTF8
from contextlib import suppress
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import msgspec

from arcledger.formats.documents import Int, canonical_json, checked_text, convert, parse_fields
from arcledger.formats.frames import cut_frame, is_placeholder
from arcledger.formats.step_shapes import ActionData, ActionInput, Aside, NumberedStep, Step, StepData
from arcledger.formats.thoughts import count_in
from arcledger.formats.writers.base import Document, Writer
from arcledger.runtime.problems import UnreadableError
from arcledger_schemas.domain import ACTIONS, RESET

NAME = "duck"
_BOARD_KEY = re.compile(rb'"board"\s*:\s*(?=\[)')
_CLICK = re.compile(r"MOUSE\(row=(-?\d{1,9}),\s*col=(-?\d{1,9})\)")
_NOTED_TOKENS = re.compile(r"(?<!\w)tokens=(\d{1,12})\b")
_OWN_HEADINGS = ("\n[THINKING]\n", "\n[ASSISTANT]\n")
_CALL_HEADINGS = ("\n[TOOL CALL",)
_HEADING = re.compile(
    r"\n\[(THINKING|ASSISTANT|(?:SYSTEM|USER) PROMPT|MODEL RESPONSE META|ANALYZER STATUS|"
    r"TOOL (?:CALL|RESULT)[^]\n]*)\]\n"
)


class _Event(msgspec.Struct):
    type: Literal["initial", "action", "analysis"]
    action_num: Int | None = None
    analysis_step: Int | None = None
    action_name: Int | str | None = None
    action_display: Any = None
    state: str | None = None
    score: Int | None = None
    transcript: Any = None


class _SkimmedEvent(_Event):
    board: Any = None
    data: Any = None  # Only an ordinary step has it.


_decode = msgspec.json.Decoder(_SkimmedEvent).decode


def run_folder(folder: tuple[str, ...]) -> tuple[str, ...]:
    """The logs lie in `artifacts`, one folder below `benchmark.json` and `run_config.json`."""
    return folder[:-1] if folder[1:][-1:] == ("artifacts",) else folder


def _read_line(line: Document) -> Step | Aside | None:
    if line.get("type") not in ("initial", "action", "analysis") or not ("board" in line or "action_num" in line):
        return None
    fields = {key: line[key] for key in _Event.__struct_fields__ if key in line}
    return _translate(convert(fields, _Event), [line["board"]] if "board" in line else None)


def _skim_line(text: bytes) -> tuple[Step | Aside, memoryview] | None:
    if not (cut := cut_frame(text, _BOARD_KEY)):
        return None
    try:
        event = _decode(checked_text(cut[0]))
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
    return (_translate(event, None), cut[1]) if is_placeholder(event.board) and event.data is None else None


def _translate(event: _Event, frame: Any) -> Step | Aside:
    if event.type == "analysis":
        return _aside_of(event.transcript, event.analysis_step if event.analysis_step is not None else -1)
    click = _CLICK.fullmatch(str(event.action_display))
    position = ActionData(None, int(click[2]), int(click[1])) if click else None
    action = ActionInput(RESET if event.type == "initial" else event.action_name, position)
    data = StepData(state=event.state, score=event.score, action_input=action, frame=frame)
    return NumberedStep(data, number=event.action_num, turn=event.analysis_step)


def _aside_of(transcript: object, turn: int) -> Aside:
    """The model's own words, without the prompts, the tools' output and the harness's notes."""
    if not isinstance(transcript, str):
        return Aside(None, turn)
    text = f"\n{transcript}"
    if not _HEADING.search(text):
        return Aside(text.strip() or None, turn)
    thought = _parts_under(_OWN_HEADINGS, text)
    return Aside(thought, turn, tool_calls=None if thought else _parts_under(_CALL_HEADINGS, text))


def _parts_under(headings: tuple[str, ...], text: str) -> str | None:
    parts = []
    # `find` skips through the long prompts, where the pattern would look at every character.
    for heading in headings:
        end = 0
        while (place := text.find(heading, end)) >= 0:
            end = place + 1
            if whole := _HEADING.match(text, place):
                following = _HEADING.search(text, whole.end() - 1)
                end = following.start() if following else len(text)
                parts.append((place, text[whole.end() : end].strip()))
    return "\n\n".join(part for _, part in sorted(parts) if part) or None


WRITER = Writer(
    NAME,
    lambda traits, _style: NAME in traits.dialects,
    resets_only_levels=True,
    read_line=_read_line,
    skim_line=_skim_line,
)


class _Move(msgspec.Struct):
    action: ActionInput = msgspec.field(default_factory=ActionInput)
    wallclock_seconds: float | None = None
    generated_tokens: Int | None = None
    uncached_input_tokens: Int = 0

    @property
    def tokens(self) -> int | None:
        return None if self.generated_tokens is None else self.generated_tokens + self.uncached_input_tokens


class History(msgspec.Struct):
    """A run in `benchmark.json`."""

    game_id: str
    actions_per_level: list[Int]
    levels_completed: Int
    pass_index: Int | None = None
    history: list[_Move] = []
    final_wallclock_seconds: float | None = None
    final_generated_tokens: Int | None = None
    final_uncached_input_tokens: Int | None = None
    solver_note: Any = None

    @property
    def is_whole(self) -> bool:
        counts = self.actions_per_level
        return len(self.history) == sum(counts) and min(counts, default=0) >= 0

    @property
    def has_actions(self) -> bool:
        return bool(self.history) and all(move.action.id in ACTIONS for move in self.history)


class _Histories(msgspec.Struct):
    game_runs: list[History]


def histories_in(card: bytes) -> list[History]:
    if b'"history"' in card:
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            return msgspec.json.decode(card.removeprefix(BOM_UTF8), type=_Histories).game_runs
        # It may have NaN, or 3.0 for 3. If it has worse, the counts stand without these.
        with suppress(UnreadableError):
            return convert(json.loads(canonical_json(parse_fields(card))), _Histories).game_runs
    return []


class Spending(NamedTuple):
    """The lists by level say how things stood at the end of each completed level, and then of the run."""

    seconds_by_level: list[float] | None
    tokens_by_level: list[int] | None
    total_tokens: int | None
    has_only_output_tokens: bool
    tokens_by_action: list[tuple[int | None, int | None]] | None  # Each action's output tokens, and its total.


def spending_in(card: bytes) -> list[Spending]:
    """For each run of a `benchmark.json`."""
    return list(map(_spending, histories_in(card)))


def _spending(run: History) -> Spending:
    ends = list(accumulate(run.actions_per_level[: run.levels_completed]))
    seconds = [0, *(move.wallclock_seconds for move in run.history if move.wallclock_seconds is not None)]
    times = None
    if run.is_whole and len(seconds) > len(run.history):
        times = [*(float(seconds[end]) for end in ends), float(max(seconds[-1], run.final_wallclock_seconds or 0))]
    tokens = [0, *accumulate(move.tokens or 0 for move in run.history)]
    is_metered = run.is_whole and any(move.tokens is not None for move in run.history)
    final = (run.final_generated_tokens or 0) + (run.final_uncached_input_tokens or 0)
    totals = [tokens[-1] + final] if is_metered or (final and not any(run.actions_per_level)) else []
    # What the model wrote after its last action is counted only here.
    totals += map(int, _NOTED_TOKENS.findall(str(run.solver_note)))
    total = max(totals, default=None)
    has_input = run.final_uncached_input_tokens or any(move.uncached_input_tokens for move in run.history)
    by_level = [*(tokens[end] for end in ends), max(totals)] if is_metered else None
    by_action = [(count_in(move.generated_tokens), count_in(move.tokens)) for move in run.history]
    return Spending(times, by_level, total, total is not None and not has_input, by_action if is_metered else None)
