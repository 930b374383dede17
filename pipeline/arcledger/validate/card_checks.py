"""Checking the runs on cards, and reading the files of cards and of settings."""

import hashlib
import io
from collections.abc import Iterator

import polars as pl

from arcledger.formats.about import read_settings
from arcledger.formats.cards import CardRun, read_scorecard
from arcledger.formats.declaration import read_declaration
from arcledger.formats.documents import refuse_other_formats
from arcledger.formats.inputs import Input, Opener
from arcledger.runtime.filenames import is_declaration
from arcledger.runtime.models import Failure, failures
from arcledger.runtime.problems import Problem, UnreadableError, once_per_code
from arcledger.validate.contents import Contents
from arcledger_schemas import cards

_COLUMNS = cards.CardRun.polars_schema()
_STATED = [name for name in _COLUMNS if name != "file"]


def card_row(file: int, run: CardRun) -> dict[str, object]:
    return {"file": file} | {name: getattr(run, name) for name in _STATED}


def card_failures(runs_by_file: dict[int, list[CardRun]]) -> Iterator[Failure]:
    rows = [card_row(file, run) for file, runs in runs_by_file.items() for run in runs]
    return failures(cards.CardRun, pl.DataFrame(rows, _COLUMNS))


def check_scorecards(items: list[Input]) -> list[Contents]:
    contents = []
    with Opener() as opener:
        for item in items:
            found = Contents(None, 0, 0, [])
            contents.append(found)
            try:
                text = opener.document(item)
                found.sha256, found.size = hashlib.sha256(text).hexdigest(), len(text)
                refuse_other_formats(text)
                if item.kind == "config":
                    found.settings = (
                        read_declaration(text) if is_declaration(item.path) else read_settings(item.path, text)
                    )
                    continue
                found.cards = read_scorecard(text)
                lines = _first_lines(text)
                for run in found.cards:
                    run.line = lines.get(str(run.guid or run.game_id).encode(), 1)
            except UnreadableError as error:
                found.problems.append(error.problem)
    problems: dict[int, list[Problem]] = {}
    for failure in card_failures({number: found.cards for number, found in enumerate(contents)}):
        problems.setdefault(failure.file, []).append(failure.problem)
    for number, found_problems in problems.items():
        contents[number].problems = once_per_code(found_problems)
    return contents


def _first_lines(text: bytes) -> dict[bytes, int]:
    """The line on which each string of a document first stands."""
    lines: dict[bytes, int] = {}
    for number, line in enumerate(io.BytesIO(text), 1):
        for string in line.split(b'"')[1::2] if b'"' in line else ():
            lines.setdefault(string, number)
    return lines
