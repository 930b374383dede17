"""The SQL files, and the order in which they are built.

A file names each of its inputs as `ref('name')`: another file, or with `in_` in front, rows that validation hands over.
"""

import re
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).with_name("sql")
REF = re.compile(r"\b(?i:ref) *\( *'(\w+)' *\)")

MACROS = (_FOLDER / "macros.sql").read_text("utf-8")


@cache
def sql_files() -> dict[str, str]:
    return {file.stem: file.read_text("utf-8") for file in sorted(_FOLDER.rglob("*.sql")) if file.stem != "macros"}


@cache
def lineage() -> dict[str, tuple[str, ...]]:
    """The names that each file reads."""
    return {name: tuple(dict.fromkeys(REF.findall(text))) for name, text in sql_files().items()}


def query_of(name: str) -> str:
    return REF.sub(r"\1", sql_files()[name])
