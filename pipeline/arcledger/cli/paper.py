"""A ranking or a comparison as a LaTeX table for a paper. It needs the packages `booktabs` and `graphicx`."""

from collections.abc import Callable, Sequence

from arcledger.analysis.compare import Comparison
from arcledger.analysis.names import short_names
from arcledger.analysis.ranking import Ranking
from arcledger.analysis.results import MEASURE_NAMES
from arcledger.cli.output import latex_text
from arcledger.runtime.database import Row

type _Columns = dict[str, Callable[[Row], str | None]]

_TEXTS = {"Agent", "Verdict", "Game"}


def print_ranking(ranking: Ranking) -> None:
    names = short_names([row["agent"] for row in ranking.rows])
    # Each note stands once in the caption, under a number.
    numbers = {
        note: n for n, note in enumerate(dict.fromkeys(note for row in ranking.rows for note in row["notes"]), 1)
    }

    def agent(row: Row) -> str:
        name, marks = latex_text(names[row["agent"]]), [str(numbers[note]) for note in row["notes"]]
        if row["is_leader"]:
            name, marks = rf"\textbf{{{name}}}", [r"\ast", *marks]
        return name + (f"$^{{{','.join(marks)}}}$" if marks else "")

    def score(row: Row) -> str | None:
        low, high = _number(row["mean_score"]), _number(row["score_ceiling"])
        return low if low in {None, high} else f"{low} to {high}"

    by = MEASURE_NAMES[ranking.measure]
    columns: _Columns = {
        "Agent": agent,
        "Passes": lambda row: str(row["passes"]),
        "Games": lambda row: str(row["games"]),
        "Score": score,
        "SD": lambda row: _number(row["stddev_score"]),
        r"95\% interval": lambda row: _interval(row["score_low"], row["score_high"]),
        "Levels": lambda row: _number(row["mean_levels"]),
    }
    caption = ["Mean score and levels completed in one pass."]
    if any(row["is_leader"] for row in ranking.rows):
        caption.append(rf"$^\ast$Cannot be told from the best on the same games, by {by} (permutation test, 5\%).")
    if ranking.reference:
        columns |= _differences("Interval") | {"Verdict": lambda row: row["verdict"]}
        caption.append(
            rf"Differences are in {by}, from {latex_text(ranking.reference)}. Their intervals hold together at 95\%."
        )
    caption += (f"$^{{{number}}}${latex_text(note[0].upper() + note[1:])}." for note, number in numbers.items())
    _print_table(ranking.rows, columns, caption, lambda row: row["set"])


def print_comparison(comparison: Comparison, a: str, b: str) -> None:
    columns: _Columns = {
        "Game": lambda row: latex_text(row["game_id"] or "All games"),
        "Level": lambda row: row["level"] and str(row["level"]),
        "A": lambda row: _number(row["a"]),
        "B": lambda row: _number(row["b"]),
        **_differences(r"95\% interval"),
        "Score of A": lambda row: _number(row.get("a_score")),
        "Score of B": lambda row: _number(row.get("b_score")),
    }
    what = "Levels completed" if comparison.measure == "levels" else "Scores"
    caption = [f"{what} of {latex_text(a)} (A) and {latex_text(b)} (B), where they differ."]
    if any(row["level"] for row in comparison.rows):
        caption.append("The difference of a level is its effect on the total.")
    _print_table(comparison.rows, columns, [*caption, *map(latex_text, comparison.cautions)], lambda row: row["scope"])


def _differences(interval: str) -> _Columns:
    return {
        "Difference": lambda row: _number(row["difference"], "+"),
        interval: lambda row: _interval(row["low"], row["high"]),
    }


def _number(value: float | None, sign: str = "") -> str | None:
    return None if value is None else f"${value:{sign}z.2f}$"


def _interval(low: float | None, high: float | None) -> str | None:
    return None if low is None else f"$[{low:z.2f}, {high:z.2f}]$"


def _print_table(rows: Sequence[Row], columns: _Columns, caption: list[str], block: Callable[[Row], object]) -> None:
    """A column with nothing in it is left out. A rule parts the blocks. A table that is too wide is scaled down."""
    columns = {header: cell for header, cell in columns.items() if any(map(cell, rows))}
    print(r"\begin{table}", r"\centering\small", rf"\caption{{{' '.join(caption)}}}", sep="\n")
    print(r"\setlength{\tabcolsep}{4pt}\sbox0{%")
    print(rf"\begin{{tabular}}{{{''.join('l' if header in _TEXTS else 'r' for header in columns)}}}")
    print(r"\toprule", " & ".join(columns) + r" \\", sep="\n")
    for number, row in enumerate(rows):
        if not number or block(row) != block(rows[number - 1]):
            print(r"\midrule")
        print(" & ".join(cell(row) or "--" for cell in columns.values()) + r" \\")
    print(r"\bottomrule", r"\end{tabular}}", sep="\n")
    print(
        r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi",
        r"\end{table}",
        sep="\n",
        flush=True,
    )
