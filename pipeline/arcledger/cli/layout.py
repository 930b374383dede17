"""Fitting a table to the terminal without breaking its ids and numbers."""

import re
import shutil
import sys

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

_UNWRAPPED_WIDTH = 100_000
_GAP = 2
_SHA256 = re.compile("^([0-9a-f]{12})[0-9a-f]{52}$")
_UUID = re.compile("([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def terminal_width(when_piped: int) -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else when_piped


def print_table(columns: list[str], rows: list[list[str]], are_numbers: list[bool]) -> None:
    """Tries it whole, then with short uuids and wrapped words, and then as one block of lines a row."""
    width = terminal_width(_UNWRAPPED_WIDTH)
    rows = [[_SHA256.sub(r"\1", cell) for cell in row] for row in rows]
    widths = _fit(columns, rows, width)
    if not widths or any(len(cell) > most for row in rows for cell, most in zip(row, widths, strict=True)):
        shortened = [[_UUID.sub(r"\1…", cell) for cell in row] for row in rows]
        if widths := _fit(columns, shortened, width):
            rows = shortened
    if not widths:
        label = max(map(len, columns))
        for row in rows:
            print(*(f"{name:{label}}  {cell}" for name, cell in zip(columns, row, strict=True)), "", sep="\n")
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    for name, most, is_number in zip(columns, widths, are_numbers, strict=True):
        table.add_column(Text(name), width=most, justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    Console(width=width).print(table)


def _fit(columns: list[str], rows: list[list[str]], room: int) -> list[int] | None:
    """Column widths that break no word, or None. The widest columns give way first.

    rich's own fitting narrows a column past its longest word, which would cut an id or a number in two.
    """
    cells = list(zip(columns, *rows, strict=True))
    widths = [max(map(cell_len, texts)) for texts in cells]
    words = [max(cell_len(word) for text in texts for word in text.split(" ")) for texts in cells]
    room -= _GAP * (len(columns) - 1)
    if sum(words) > room:
        return None
    while sum(widths) > room:
        widest = max((index for index, width in enumerate(widths) if width > words[index]), key=widths.__getitem__)
        widths[widest] -= 1
    return widths
