"""CSV files as the rows of a mapping's table `csv_rows`. DuckDB's own reader parses them."""

import glob
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import batched, chain, dropwhile
from pathlib import Path

import duckdb
import pyarrow as pa

from arcledger.runtime.database import fault_in, open_database

CSV_ROWS = pa.schema({"path": pa.string(), "line": pa.int32(), "cell": pa.map_(pa.string(), pa.string())})

# Left to itself, the reader would choose the delimiter and the header by their looks, and skip rows that do not fit.
_CELLS = """FROM read_csv(
    ?, delim = ?, columns = ?, auto_detect = false, header = false, quote = '"', escape = '"', null_padding = true,
    parallel = false, max_line_size = 16777216
)"""
_MOST_COLUMNS = 2_000
_ROWS_AT_ONCE = 10_000

type _Row = tuple[int, list[str | None]]  # Its line and its cells.


class SheetError(Exception):
    """The text is no table."""


class Sheets:
    """Each file is parsed once, and its rows wait on disk."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[str, Path] = {}
        self.headers: dict[str, list[str]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def add(self, name: str, path: str, text: str) -> None:
        """`path` is what the rows say."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with closing(_rows(text, self._folder)) as rows:
            # A title above the header fills one cell.
            table = dropwhile(lambda row: sum(map(bool, row[1])) < 2, rows)
            line, cells = next(table, (0, []))
            header = [(cell or "").lower() for cell in cells]
            if twice := [each for each, count in Counter(filter(None, header)).items() if count > 1]:
                raise SheetError(f"the header on line {line} has `{twice[0]}` twice, expected each name once")
            if text.strip() and not header:
                raise SheetError("no line has two cells, expected commas, semicolons, tabs or | between them")
            file = self._folder / f"{len(self._files)}.arrow"
            with pa.ipc.new_stream(str(file), CSV_ROWS) as stream:
                for some in batched(table, _ROWS_AT_ONCE):
                    named = [[pair for pair in zip(header, cells, strict=True) if pair[0]] for _, cells in some]
                    stream.write(pa.record_batch([[path] * len(some), [line for line, _ in some], named], CSV_ROWS))
        self._files[name], self.headers[name] = file, list(filter(None, header))

    def batches(self, names: Iterable[str]) -> Iterator[pa.RecordBatch]:
        for name in names:
            with pa.ipc.open_stream(str(self._files[name])) as stream:
                yield from stream


def _layout(text: str) -> tuple[str, dict[str, str]]:
    """The delimiter that most rows have, and columns enough for the widest row."""
    rows = re.sub(r'(?<![^\n\t;,| ])"(?:[^"]|"")*+"', "", text).split("\n")
    delimiter = max("\t;,|", key=lambda mark: sum(mark in row for row in rows))
    width = min(_MOST_COLUMNS, 1 + max(row.count(delimiter) for row in rows))
    return delimiter, {f"c{number}": "VARCHAR" for number in range(max(2, width))}


def _rows(text: str, scratch: Path) -> Generator[_Row]:
    """Those with anything in them. The reader gives no line numbers, so the text is followed beside it."""
    (file := scratch / "sheet.csv").write_text(text, "utf-8")
    blank, line = {number for number, each in enumerate(text.split("\n"), 1) if not each}, 1
    try:
        with open_database(scratch / "spill") as connection:
            result = connection.execute(_CELLS, [glob.escape(str(file)), *_layout(text)])
            for cells in chain.from_iterable(iter(lambda: result.fetchmany(_ROWS_AT_ONCE), [])):
                while line in blank:
                    line += 1
                if any(stripped := [(cell or "").strip() or None for cell in cells]):
                    yield line, stripped
                line += 1 + sum(cell.count("\n") for cell in cells if cell)
    except duckdb.Error as error:
        reason = fault_in(error)[1].partition("\n")[0].replace(str(file), "the file")
        raise SheetError(f"{reason} Expected one delimiter, and each quotation mark closed") from error
