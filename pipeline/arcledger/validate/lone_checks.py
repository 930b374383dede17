"""Checking one line or one metadata document in the caller's process, by the rules that whole files get."""

import json
from enum import Enum
from typing import Any

import numpy as np

from arcledger.formats.inputs import Input
from arcledger.formats.lines import Notes, decode_block
from arcledger.read.recordings import PartNotes
from arcledger.read.rows import Rows
from arcledger.runtime.problems import Problem, UnreadableError, once_per_code
from arcledger.validate.line_checks import check_lone_steps
from arcledger.validate.metadata_checks import check_texts
from arcledger_schemas.codes import FindingCode

type Checkable = dict[str, Any] | str | bytes


def check_line(line: Checkable) -> list[Problem]:
    """The findings of one line of a recording, or an empty list. Rules that need the line before it do not apply."""
    notes, rows = Notes(), Rows()
    try:
        # A text may be pretty-printed. JSON has no line break inside a string.
        decoded = decode_block(_as_json(line).replace(b"\n", b" ") + b"\n", 1, notes)
    except UnreadableError as error:
        return [error.problem]
    if not (decoded.steps or notes.problems or notes.asides or notes.has_card):
        return [
            Problem(
                FindingCode.NOT_A_RECORDING, "the line holds no step, expected `data` with an action and its result", 1
            )
        ]
    rows.add(0, decoded)
    return once_per_code(notes.problems + check_lone_steps(rows.take(), PartNotes(0, True, notes)))


def check_metadata(document: Checkable) -> list[Problem]:
    """The findings of a game's `metadata.json`, or an empty list."""
    try:
        text = _as_json(document)
    except UnreadableError as error:
        return [error.problem]
    _, problems = check_texts({0: (Input("metadata", "", "metadata.json", "", len(text)), text)})
    return problems.get(0, [])


def _as_json(document: Checkable) -> bytes:
    if isinstance(document, bytes):
        return document
    try:
        text = document if isinstance(document, str) else json.dumps(document, default=_plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise UnreadableError(FindingCode.INVALID_JSON, f"it cannot be written as JSON: {error}") from error
    return text.encode(errors="backslashreplace")


def _plain(value: Any) -> Any:
    """An agent has its frames as NumPy arrays, and its states and actions as the engine's enums."""
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is no JSON type")
