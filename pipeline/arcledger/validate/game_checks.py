"""Checking that the toolkit would find each game, without running any."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from posixpath import basename, dirname
from typing import Any

import polars as pl

from arcledger.formats.inputs import Input, Opener, whole_document
from arcledger.formats.metadata import misspelt_key
from arcledger.formats.names import class_of
from arcledger.runtime.filenames import COMPRESSED
from arcledger.runtime.models import failures
from arcledger.runtime.problems import Problem, UnreadableError
from arcledger_schemas.metadata import GameFolder


def present_games(inputs: list[Input], metadata: pl.DataFrame) -> Iterator[tuple[Input, dict[str, Any]]]:
    """Each sound `metadata.json` that a folder holds now, with its row."""
    items = {(item.source, item.path): item for item in inputs if item.kind == "metadata" and item.is_present}
    for row in metadata.filter("is_present", is_api=False, is_from_card=False).iter_rows(named=True):
        yield items[row["source"], row["path"]], row


def check_games(inputs: list[Input], metadata: pl.DataFrame) -> list[tuple[Input, Problem]]:
    code: dict[tuple[str, str], dict[str, Input]] = defaultdict(dict)
    for item in (item for item in inputs if item.kind == "game-source" and item.is_present):
        code[item.source, dirname(item.path)][COMPRESSED.sub("", basename(item.path))] = item
    with_code = {source for source, _ in code}
    games, rows = list(present_games(inputs, metadata)), []
    with Opener() as opener:
        for number, (item, game) in enumerate(games):
            name = class_of(game["game_id"], game["class_name"])
            beside = code[item.source, dirname(item.path)]
            found = next((each for each in (f"{name.lower()}.py", f"{name}.py") if each in beside), None)
            row: dict[str, Any] = {
                "file": number,
                "line": 1,
                "class_name": name,
                "file_name": found or f"{name.lower()}.py",
            }
            row |= {"present": ", ".join(beside) or "no Python file"}
            row |= {"has_file": bool(found) if item.source in with_code else None}
            with suppress(UnreadableError):
                row["stray_key"], row["meant_key"] = misspelt_key(opener.document(item))
                row["has_class"] = found and _defines(whole_document(opener.blocks(beside[found])), name)
            rows.append(row)
    found_wrong = failures(GameFolder, pl.DataFrame(rows, GameFolder.polars_schema()))
    return [(games[failure.file][0], failure.problem) for failure in found_wrong]


def _defines(source: bytes, name: str) -> bool:
    """As a class, by assignment or by import."""
    for use in re.finditer(rb"%b\b(\s*=)?" % re.escape(name.encode()), source):
        before = source[source.rfind(b"\n", 0, use.start()) + 1 : use.start()]
        if re.fullmatch(rb"\s*class\s+|(from|import)\s.*\W", before) or (use[1] and not before):
            return True
    return False
