"""What a run leaves for Prefect's UI, as Markdown."""

import re
from collections.abc import Iterable, Sequence

from arcledger.runtime.terminal import printable
from arcledger.store.index import Entry

_MOST_ROWS = 200
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#!:@]")


def section(title: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """A heading with the number of rows, and a table of the first of them."""
    heading = f"## {title}: {len(rows):,}\n\n"
    if not rows:
        return heading
    lines = [_row(columns), "|" + " --- |" * len(columns), *map(_row, rows[:_MOST_ROWS])]
    rest = f"\nOnly the first {_MOST_ROWS} are shown.\n" * (len(rows) > _MOST_ROWS)
    return heading + "\n".join(lines) + f"\n{rest}\n"


def pulled_section(entries: Iterable[Entry]) -> str:
    rows = [(entry.source, entry.path) for entry in entries if entry.sha256]
    return section("Files pulled", ("Source", "Path"), rows)


def _row(cells: Iterable[object]) -> str:
    texts = (printable("" if cell is None else str(cell)).replace("\n", " ") for cell in cells)
    return "| " + " | ".join(_MARKUP.sub(r"\\\g<0>", text) for text in texts) + " |"
