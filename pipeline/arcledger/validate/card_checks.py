"""Checking the runs on cards, and reading the files of cards and of settings."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from posixpath import basename

import polars as pl
from ahocorasick_rs import BytesAhoCorasick

from arcledger.formats.about import read_settings
from arcledger.formats.cards import CardRun, read_scorecard, with_spending
from arcledger.formats.declaration import read_declaration
from arcledger.formats.documents import refuse_other_formats
from arcledger.formats.inputs import Input, Opener
from arcledger.runtime.credentials import tokens_in_environment
from arcledger.runtime.filenames import is_declaration
from arcledger.runtime.memo import Memo
from arcledger.runtime.models import Failure, failures
from arcledger.runtime.problems import UnreadableError, once_per_code
from arcledger.validate.contents import Contents
from arcledger_schemas import cards

_COLUMNS = cards.CardRun.polars_schema()
_STATED = [name for name in _COLUMNS if name != "file"]


def card_row(file: int, run: CardRun) -> dict[str, object]:
    return {"file": file} | {name: getattr(run, name) for name in _STATED}


def card_failures(runs_by_file: dict[int, list[CardRun]]) -> Iterator[Failure]:
    rows = [card_row(file, run) for file, runs in runs_by_file.items() for run in runs]
    return failures(cards.CardRun, pl.DataFrame(rows, _COLUMNS))


def read_documents(items: list[Input], cache: Path) -> list[Contents]:
    """The contents of each card or settings file. A stored one is read once, and then found in `cache`."""
    memo = Memo(cache, dict[str, Contents])
    tokens = sorted(tokens_in_environment())
    keys = [_key_of(item, tokens) for item in items]
    unread = [number for number, key in enumerate(keys) if key not in memo.known]
    read = dict(zip(unread, _checked([items[number] for number in unread]), strict=True))
    contents = [read.get(number) or memo.known[str(key)] for number, key in enumerate(keys)]
    # One that could not be opened has no hash, and may yet be restored.
    memo.save({key: found for key, found in zip(keys, contents, strict=True) if key and found.sha256})
    return contents


def _key_of(item: Input, tokens: list[bytes]) -> str | None:
    """How a file is read depends on its name, and what is blanked in it on the credentials at hand."""
    if not item.sha256 or item.known_tokens:
        return None
    return hashlib.sha256(ascii((item.sha256, item.kind, basename(item.path), tokens)).encode()).hexdigest()


def _checked(items: list[Input]) -> list[Contents]:
    with Opener() as opener:
        contents = [_read(item, opener) for item in items]
    problems = defaultdict(list)
    for failure in card_failures({number: found.cards for number, found in enumerate(contents)}):
        problems[failure.file].append(failure.problem)
    for number, own in problems.items():
        contents[number].problems = once_per_code(own)
    return contents


def _read(item: Input, opener: Opener) -> Contents:
    found = Contents(None, 0, 0, [])
    try:
        text = opener.document(item)
        found.sha256, found.size = hashlib.sha256(text).hexdigest(), len(text)
        refuse_other_formats(text)
        if item.kind == "config":
            found.settings = read_declaration(text) if is_declaration(item.path) else read_settings(item.path, text)
        else:
            found.cards = with_spending(read_scorecard(text), text)
            _find_lines(found.cards, text)
    except UnreadableError as error:
        found.problems.append(error.problem)
    return found


def _find_lines(runs: list[CardRun], text: bytes) -> None:
    """Each run stands where its guid, or else its game, is first named."""
    names = [f'"{run.guid or run.game_id}"'.encode() for run in runs]
    distinct, lines, line, counted = list(set(names)), dict[bytes, int](), 1, 0
    for number, start, _ in BytesAhoCorasick(distinct).find_matches_as_indexes(text):
        line, counted = line + text.count(b"\n", counted, start), start
        lines.setdefault(distinct[number], line)
    for run, name in zip(runs, names, strict=True):
        run.line = lines.get(name, 1)
