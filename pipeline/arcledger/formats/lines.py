"""Decoding a recording's lines into steps, cards and problems."""

import codecs
import io
import re
from collections.abc import Container, Iterator
from contextlib import suppress

import msgspec

from arcledger.formats import limits
from arcledger.formats.cards import CardRun, read_card
from arcledger.formats.documents import (
    canonical_json,
    checked_text,
    convert,
    parse_fields,
    refuse_other_formats,
    refuse_oversized,
)
from arcledger.formats.frames import (
    GRID_CELLS,
    NO_FRAME,
    Frame,
    cut_frame,
    is_placeholder,
    measure_parsed,
)
from arcledger.formats.inputs import Input, Opener
from arcledger.formats.step_shapes import ActionInput, Aside, Decoded, Derived, NumberedStep, Step, StepData
from arcledger.formats.writers import WRITERS
from arcledger.runtime.problems import CutOffError, Problem, UnreadableError
from arcledger_schemas.codes import FindingCode

_decode_step = msgspec.json.Decoder(Step).decode
_NOT_COMMON = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_SHORTEST_FRAME = 2 * GRID_CELLS
_STEP_KEYS = {"action_input", "frame", "state", "levels_completed", "win_levels", "full_reset"}

_SIGN_OF_STEP = re.compile(rb'"(?:action_input|action_num|board|frame|guid|levels_completed)"')
_WHOLE_STEP = re.compile(rb'\{\s*"timestamp"\s*:\s*"[^"]+"\s*,\s*"data"\s*:\s*\{')

type _Content = tuple[Step | Aside | None, Frame]


class _ForeignLineError(UnreadableError):
    """Sound JSON that no writer would have written. It is no step unless it wraps whole ones."""


class Notes(msgspec.Struct):
    """What the lines held besides steps."""

    problems: list[Problem] = []
    cards: list[CardRun] = []
    asides: list[tuple[int, Aside]] = []
    numbers: list[tuple[int, int | None, int | None]] = []  # The line, number and turn of each `NumberedStep`.
    derived: Derived | None = None
    dialects: set[str] = set()
    has_card: bool = False
    last_line: int = 0
    cut_off_line: int | None = None
    other_line: int | None = None  # The first that an agent logged for itself.
    has_broken_step: bool = False
    is_abandoned: bool = False


def decode_block(block: bytes, first_line: int, notes: Notes) -> Decoded:
    if first_line == 1:
        refuse_other_formats(block)
    texts = io.BytesIO(block).readlines()
    if from_end := next((place for place, text in enumerate(reversed(texts), 1) if not text.isspace()), None):
        notes.last_line = first_line + len(texts) - from_end
    if max(map(len, texts)) > _SHORTEST_FRAME:
        decoded = _decode_each(texts, first_line, notes, _skim(texts, notes))
    elif steps := _frameless_steps(block, texts):
        decoded = Decoded(list(range(first_line, first_line + len(texts))), steps)
    else:
        decoded = _decode_each(texts, first_line, notes, {})
    if mark := next(filter(None, [step.derived for step in decoded.steps]), None):
        with suppress(UnreadableError):  # An agent may use the key for something of its own.
            notes.derived = notes.derived or convert(mark, Derived)
    return decoded


def _frameless_steps(block: bytes, texts: list[bytes]) -> list[Step] | None:
    """A whole block at once, if every line is an ordinary step without a frame."""
    try:
        checked_text(block)
        steps = list(map(_decode_step, texts))
        for data in [step.data for step in steps]:
            if data.action_input is None or data.frame is not None:
                return None
            if data.action_input.reasoning is not None or data.reasoning is not None:
                _settle_reasoning(data, data.action_input)
    except (*_NOT_COMMON, UnreadableError):
        return None
    return steps


def _settle_reasoning(data: StepData, action: ActionInput) -> None:
    """Leaves it in the action, as canonical JSON. The action's own comes first, unless it is empty."""
    reasoning = action.reasoning or data.reasoning or action.reasoning
    action.reasoning, data.reasoning = None if reasoning is None else canonical_json(reasoning), None


def _decode_each(texts: list[bytes], first_line: int, notes: Notes, skimmed: dict[int, _Content]) -> Decoded:
    decoded = Decoded()
    for index, text in enumerate(texts):
        number = first_line + index
        try:
            content, frame = skimmed.get(index) or _decode_whole(text, number, notes)
            if isinstance(content, Aside):
                notes.asides.append((number, content))
            elif content is not None:
                action = content.data.action_input = content.data.action_input or ActionInput()
                _settle_reasoning(content.data, action)
                if isinstance(content, NumberedStep):
                    notes.numbers.append((number, content.number, content.turn))
                decoded.lines.append(number)
                decoded.steps.append(content)
                decoded.frames.append(frame)
        except UnreadableError as error:
            notes.problems.append(msgspec.structs.replace(error.problem, line=number))
            notes.cut_off_line = number if isinstance(error, CutOffError) else None
            may_be_step = not isinstance(error, _ForeignLineError) or _WHOLE_STEP.search(text)
            notes.has_broken_step |= bool(may_be_step and _SIGN_OF_STEP.search(text))
            if len(notes.problems) >= limits.BAD_LINES:
                notes.is_abandoned = True
                break
    return decoded


def _skim(texts: list[bytes], notes: Notes) -> dict[int, _Content]:
    """The lines that can be read without parsing their grids as JSON. The others are left to the plain parser."""
    from arcledger.formats.frame_texts import measure_texts  # noqa: PLC0415 - spares a pull NumPy and polars

    found: list[tuple[int, Step | Aside, memoryview]] = []
    for index, text in enumerate(texts):
        if not text.startswith(b'{"timestamp"') and (own := _skim_own_line(text, notes)):
            found.append((index, *own))
        elif (cut := cut_frame(text)) and (step := _decode_around_frame(cut[0])):
            found.append((index, step, cut[1][1:-1]))
    frames = measure_texts([grids for *_, grids in found])
    return {
        index: (content, frame)
        for (index, content, _), frame in zip(found, frames, strict=True)
        if frame and (frame.grids == 1 or type(content) is Step)  # A writer's own line has one grid.
    }


def _skim_own_line(text: bytes, notes: Notes) -> tuple[Step | Aside, memoryview] | None:
    for writer in WRITERS:
        if writer.skim_line and len(text) <= 2 * limits.CONTAINERS and (found := writer.skim_line(text)):
            notes.dialects.add(writer.name)
            return found
    return None


def _decode_around_frame(rest: bytes) -> Step | None:
    """The step, if the array that was cut out really was its frame."""
    try:
        step = _try_common_shape(rest) or convert(parse_fields(rest), Step)
    except UnreadableError:
        return None  # The whole line gives the better message.
    return step if is_placeholder(step.data.frame) else None


def _try_common_shape(text: bytes) -> Step | None:
    refuse_oversized(text)
    try:
        step = _decode_step(checked_text(text))
    except _NOT_COMMON:
        return None
    return step if step.data.action_input else None


def _decode_whole(text: bytes, number: int, notes: Notes) -> _Content:
    step = _try_common_shape(text) or _decode_other(text, number, notes)
    if not isinstance(step, Step) or step.data.frame is None:
        return step, NO_FRAME
    parsed, step.data.frame = step.data.frame, None
    if not isinstance(parsed, list):
        raise UnreadableError(
            FindingCode.INVALID_FIELD, f"frame is of type {type(parsed).__name__}, expected a list of grids"
        )
    return step, measure_parsed(parsed)


def _decode_other(text: bytes, number: int, notes: Notes) -> Step | Aside | None:
    """Any line that the fast decoder did not take: blank, unusual, another writer's, a card or a fault."""
    if not text.removeprefix(codecs.BOM_UTF8).strip():
        return None
    line = parse_fields(text)
    if not isinstance(line, dict):
        raise _ForeignLineError(
            FindingCode.INVALID_FIELD, f"the line is of type {type(line).__name__}, expected one JSON object a line"
        )
    for writer in WRITERS:
        if (content := writer.read_line(line)) is not None:
            notes.dialects.add(writer.name)
            return content
    data = line.get("data")
    is_step = isinstance(data, dict) and "action_input" in data
    if not is_step and (runs := read_card(line if data is None else data)) is not None:
        notes.has_card = True
        notes.cards += [msgspec.structs.replace(run, line=number) for run in runs]
        return None
    if isinstance(data, dict) and not data.keys() & _STEP_KEYS:
        notes.other_line = notes.other_line or number
        return None
    if not isinstance(data, dict):
        raise _ForeignLineError(FindingCode.INVALID_FIELD, "the line has no object `data`, expected a step there")
    return convert(line, Step)


def frames_in(item: Input, opener: Opener | None = None) -> Iterator[tuple[int, bytes]]:
    """Each line that has a sound frame, with all of its grids as one byte a cell.

    An `opener` that is shared among the members of an archive spares unpacking it again for each.
    """
    with Opener() as own:
        for first_line, block in (opener or own).jsonl(item):
            decoded = decode_block(block, first_line, Notes())
            for line, frame in zip(decoded.lines, decoded.frames, strict=False):
                if frame.cells:
                    yield line, frame.cells


def last_grids(item: Input, lines: Container[int]) -> dict[int, bytes]:
    return {line: cells[-GRID_CELLS:] for line, cells in frames_in(item) if line in lines}
