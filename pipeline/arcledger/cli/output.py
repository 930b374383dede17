"""Printing rows. Users' text stays text in each format."""

import csv
import html
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

import msgspec

from arcledger.cli.layout import print_table
from arcledger.cli.options import FormatName
from arcledger.runtime.terminal import printable, say

_MOST_TABLE_ROWS = 2_000
_COMMAND = re.compile(r"(`(?:arcledger |dvc |--)[A-Za-z -]+`)")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[*"}  # Either would be read as part of the `\\` before it.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
_GREEK += "upsilon phi chi psi omega"
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_LATEX_SIGNS = {
    sign: rf"\ensuremath{{\{name}}}"
    for sign, name in zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩµ×→…", f"{_GREEK} {_CAPITALS} mu times to ldots".split(), strict=True
    )
} | {"–": "--", "—": "---", "−": "$-$", "ß": r"\ss{}", "ø": r"\o{}"}
_LATEX_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
_encode = msgspec.json.Encoder(enc_hook=str, decimal_format="number").encode

type Cells = Iterable[Sequence[Any]]


def print_dicts(rows: Iterable[dict[str, Any]], columns: Sequence[str], format_name: FormatName) -> None:
    print_rows(([row[column] for column in columns] for row in rows), columns, format_name)


def print_rows(rows: Cells, columns: Sequence[str], format_name: FormatName) -> None:
    {"table": _table, "json": _json, "csv": _csv, "markdown": _markdown, "latex": _latex}[format_name](rows, columns)
    sys.stdout.flush()


def _json(rows: Cells, columns: Sequence[str]) -> None:
    separator = ""
    print("[", end="")
    for row in rows:
        print(separator + _encode(dict(zip(columns, row, strict=True))).decode(), end="")
        separator = ",\n "
    print("]")


def _text(value: Any) -> str:
    if value is None:
        return ""
    return _encode(value).decode() if isinstance(value, list | dict | bool) else str(value)


def _csv(rows: Cells, columns: Sequence[str]) -> None:
    def cell(value: Any) -> Any:
        if type(value) in {int, float}:
            return value
        # A spreadsheet would run such a cell as a formula.
        is_formula = isinstance(value, str) and value.startswith(_FORMULA_STARTS)
        return ("'" if is_formula else "") + printable(_text(value))

    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(cell, columns))
    writer.writerows(map(cell, row) for row in rows)


def _readable(value: Any) -> str:
    if isinstance(value, float):
        is_small = 1e-9 <= abs(value) < 0.001  # Anything less is a rounding error.
        return f"{Decimal(f'{value:.3g}'):f}" if is_small else f"{value:z.3f}"
    return printable(_text(value)).replace("\n", "\\n")


def markdown_text(value: Any) -> str:
    return re.sub(r"[\\|*`\[\]~]|\b_|_\b", r"\\\g<0>", html.escape(_readable(value), False))


def markdown_sentence(text: str) -> str:
    """A command of arcledger's stays code. A joiner after `@` keeps an agent's name from notifying someone."""
    parts = _COMMAND.split(text)
    return "".join(part if n % 2 else markdown_text(part).replace("@", "@&zwj;") for n, part in enumerate(parts))


def _markdown(rows: Cells, columns: Sequence[str]) -> None:
    def line(cells: Sequence[Any]) -> str:
        return f"| {' | '.join(map(markdown_text, cells))} |"

    print(line(columns), "|" + "---|" * len(columns), sep="\n")
    for row in rows:
        print(line(row))


def latex_text(value: Any) -> str:
    if value is None:
        return "--"
    return re.sub(r"[^\0-\x7f]", _latex_character, unicodedata.normalize("NFC", _readable(value)).translate(_LATEX))


def _latex_character(found: re.Match[str]) -> str:
    """Plain pdfLaTeX knows few of them. One that it cannot set is shown by its number."""
    letter, accents = (parts := unicodedata.normalize("NFD", found[0]))[0], parts[1:]
    if found[0] in _LATEX_SIGNS:
        return _LATEX_SIGNS[found[0]]
    if letter.isascii() and accents in _LATEX_ACCENTS:
        return rf"\{_LATEX_ACCENTS[accents]}{{{letter}}}"
    return f"{{[}}U+{ord(found[0]):04X}]"


def _latex(rows: Cells, columns: Sequence[str]) -> None:
    def line(cells: Sequence[Any]) -> str:
        return " & ".join(map(latex_text, cells)) + r" \\"

    held = list(rows)
    alignment = "".join("r" if is_number else "l" for is_number in _are_numbers(held, columns))
    print(rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", line(columns), r"\midrule", *map(line, held), sep="\n")
    print(r"\bottomrule", r"\end{tabular}", sep="\n")


def _are_numbers(rows: Sequence[Sequence[Any]], columns: Sequence[str]) -> list[bool]:
    return [any(type(row[index]) in {int, float} for row in rows) for index in range(len(columns))]


def _table(rows: Cells, columns: Sequence[str]) -> None:
    shown = list(islice(rows, _MOST_TABLE_ROWS + 1))
    texts = [["–" if cell is None else _readable(cell) for cell in row] for row in shown[:_MOST_TABLE_ROWS]]
    print_table([printable(column) for column in columns], texts, _are_numbers(shown, columns))
    if len(shown) > _MOST_TABLE_ROWS:
        say(f"Only the first {_MOST_TABLE_ROWS:,} rows are shown. Use --format csv or json for all.")
