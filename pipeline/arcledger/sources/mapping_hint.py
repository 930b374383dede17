"""What to tell someone whose folder holds nothing that can be read without a mapping."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from arcledger.formats.documents import parse_fields
from arcledger.formats.inputs import Input, Opener
from arcledger.runtime.filenames import COMPRESSED
from arcledger.runtime.problems import UnreadableError
from arcledger.sources.catalogue import catalogue
from arcledger.sources.discover import discover

_LOG_NAME = re.compile(r"\.(json|jsonl|ndjson|csv|tsv|log|txt)$", re.IGNORECASE)
_MOST_FILES = 2_000  # It is only a hint, so it must not keep the user waiting.
_MOST_NAMED = 3
_MOST_DEPTH = 6
_HEAD_BYTES = 2**20
_FOR_JSON = """SELECT entry ->> '{key}' AS game, entry -> 'level_actions' AS level_actions,
    entry -> 'levels_completed' AS levels_completed
FROM (SELECT {entries} AS entry FROM files)"""
_FOR_SHEETS = """SELECT cell['game'] AS game, cell['step'] AS step, cell['action'] AS action,
    cell['levels_completed'] AS levels_completed
FROM csv_rows"""
_LINES = "unnest(string_split(trim(text, chr(10)), chr(10)))"


def mapping_hint(roots: Sequence[Path], inputs: Iterable[Input]) -> str:
    """Names the files that hold the id of a published game or of one among `inputs`, with a query for the first."""
    with Opener() as opener:
        game_ids = {*catalogue()["game_id"], *_game_ids(inputs, opener)}
        found = list(islice(_logs_with_a_game(roots, game_ids, opener), _MOST_NAMED))
    lines = ["A log of your own shape needs a mapping, which is one DuckDB query."]
    lines += [f"{log.path} holds the game id {game_id}." for log, game_id, _ in found]
    path, text = (found[0][0].path, found[0][2]) if found else ("*.json", b"")
    return "\n".join(
        [
            *lines,
            "Start from this one, with your own names for the fields, and save it as mapping.sql:",
            *(f"    {line}" for line in _first_query(path, text, game_ids).splitlines()),
            f"Then add --mapping mapping.sql --match {shlex.quote(path)}",
            "A row is a play (game, level_actions, levels_completed) or an action (game, step, action).",
        ]
    )


def _game_ids(inputs: Iterable[Input], opener: Opener) -> Iterator[str]:
    for item in (item for item in inputs if item.kind == "metadata"):
        with suppress(UnreadableError):
            fields = parse_fields(opener.document(item))
            if isinstance(fields, dict) and isinstance(game_id := fields.get("game_id"), str) and game_id:
                yield game_id


def _logs_with_a_game(roots: Sequence[Path], game_ids: set[str], opener: Opener) -> Iterator[tuple[Input, str, bytes]]:
    """Each with one of the ids, and the start of its text."""
    files = (item for root in roots for item in discover(root, "", "recordings", "*") if not item.problem)
    logs = (item for item in files if _LOG_NAME.search(COMPRESSED.sub("", item.path)))
    for log in islice((log for log in logs if not log.path.lower().endswith("metadata.json")), _MOST_FILES):
        text = b""
        with suppress(UnreadableError), opener.stream(log) as stream:
            text = opener.blanked(log, stream.read(_HEAD_BYTES))
        if game_id := min((each for each in game_ids if each.encode() in text), default=None):
            yield log, game_id, text


def _first_query(path: str, text: bytes, game_ids: set[str]) -> str:
    if COMPRESSED.sub("", path).lower().endswith((".csv", ".tsv")):
        return _FOR_SHEETS
    for document, source in ((text, "text"), (text.partition(b"\n")[0], _LINES)):
        with suppress(UnreadableError):
            for place, key in _places_of_games(parse_fields(document), game_ids, "$", _MOST_DEPTH):
                entries = source if place == "$" else f"{source} -> '{place}'"
                if "*" in place and source == _LINES:  # DuckDB cannot unnest twice in one expression.
                    break
                return _FOR_JSON.format(key=key, entries=f"unnest({entries})" if "*" in place else entries)
    return _FOR_JSON.format(key="game_id", entries="unnest(text -> '$.results[*]')")


def _places_of_games(value: Any, game_ids: set[str], place: str, depth: int) -> Iterator[tuple[str, str]]:
    """The JSON path of each object that has a game id, and the key that it stands under."""
    if isinstance(value, list) and depth:
        for child in value:
            yield from _places_of_games(child, game_ids, f"{place}[*]", depth - 1)
    elif isinstance(value, dict) and depth:
        for key, child in value.items():
            if isinstance(child, str) and child in game_ids and key.isidentifier():
                yield place, key
            yield from _places_of_games(child, game_ids, f"{place}.{key if key.isidentifier() else '*'}", depth - 1)
