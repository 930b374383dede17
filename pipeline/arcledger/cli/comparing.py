"""`compare` and `diff`."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from arcledger.analysis import compare as scores
from arcledger.analysis import diff as recordings
from arcledger.analysis.compare import Comparison
from arcledger.analysis.gate import Gate, Ruling
from arcledger.analysis.one_recording import Recording, recording_at
from arcledger.cli import options
from arcledger.cli.output import markdown_sentence, print_dicts
from arcledger.cli.paper import print_comparison
from arcledger.cli.recording_arguments import open_recordings
from arcledger.cli.side_arguments import open_sides
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import count_of, printable, say

_UNFOLDED_ROWS = 15
_LEADING_ROWS = 6  # The total, and the five games that lost most.


@options.reads(without=["humans"])
def compare(
    reading: options.Reading,
    a: Annotated[str, typer.Argument(metavar="A", help="The reference: an agent, KEY=VALUE, NAME@REV or a path.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The candidate.")],
    paths: options.OptionalPaths = None,
    over: Annotated[
        Literal["passes", "games"] | None,
        typer.Option(help="passes asks about these games, games about unseen ones. Default: passes."),
    ] = None,
    fail_on_regression: Annotated[
        bool, typer.Option("--fail-on-regression", help="Exit 1 if B is worse, or lost with too little data to tell.")
    ] = False,
    max_drop: Annotated[
        float | None, typer.Option(metavar="POINTS", help="Exit 1 if B scored more than this below A.")
    ] = None,
    allow_missing: Annotated[
        bool, typer.Option("--allow-missing", help="Do not fail on games that B lacks or had rejected.")
    ] = False,
    measure: options.Measure = "score",
    detect: options.Detect = None,
    seed: options.Seed = 0,
    format_name: options.Format = "table",
) -> None:
    """Compare two agents or passes. Every difference is B − A."""
    if max_drop is not None and not 0 <= max_drop <= 100:
        raise UsageError("--max-drop is a number of points from 0 to 100, such as 0.5.")
    gate = Gate(fail_on_regression, max_drop, allow_missing)
    with open_sides(reading, [a, b], paths, scores.TABLES, takes_revisions=True, must_be_built=gate.is_set) as (
        _,
        _,
        (reference, candidate),
    ):
        comparison = scores.compare(reference, candidate, seed, over, measure, detect)
    if not comparison.verdict and not (gate.is_set and comparison.missing):
        raise UsageError(comparison.notes[0])
    ruling = gate.judge(comparison) if gate.is_set else None
    if ruling:
        say(" ".join([ruling.headline + (":" if ruling.reasons else "."), *ruling.reasons]))
        comparison.rows[0] |= ruling.columns
        if ruling.is_undecided and detect is None:
            comparison.rows[0]["passes_needed"] = comparison.passes_to_decide
    if format_name not in {"json", "csv"} and (still := len(comparison.rows) - len(comparison.moved)):
        unlisted = f"Not listed: {count_of(still, 'game')} with no difference."
        notes, cautions = [*comparison.notes, unlisted], [*comparison.cautions, unlisted]
        comparison = dataclasses.replace(comparison, rows=comparison.moved, notes=notes, cautions=cautions)
    if format_name == "markdown":
        _print_comment(f"{candidate.name} against {reference.name}", comparison, ruling, comparison.figures)
    else:
        say("\n".join(comparison.answer))
        if format_name == "latex":
            print_comparison(comparison, reference.name, candidate.name)
        elif comparison.verdict or format_name != "table":
            print_dicts(
                comparison.rows, comparison.figures if format_name == "table" else comparison.columns, format_name
            )
        if comparison.cautions:
            say("\n".join(comparison.cautions))
    if ruling and ruling.failures:
        raise typer.Exit(1)


def _print_comment(title: str, comparison: Comparison, ruling: Ruling | None, columns: Sequence[str]) -> None:
    """For a pull request: the outcome, then why, then the figures."""
    print(f"### {markdown_sentence(f'{ruling.headline}: {title}' if ruling else title)}\n")
    for reason in ruling.reasons if ruling else []:
        print(f"**{markdown_sentence(reason)}**\n")
    print(*(f"- {markdown_sentence(note)}" for note in comparison.notes), "", sep="\n")
    is_long = len(comparison.rows) > _UNFOLDED_ROWS
    if is_long:
        print_dicts(comparison.rows[:_LEADING_ROWS], columns, "markdown")
        print("\n<details><summary>The other games, and the levels that moved the total most</summary>\n")
    if comparison.verdict:
        print_dicts(comparison.rows[_LEADING_ROWS:] if is_long else comparison.rows, columns, "markdown")
    if is_long:
        print("\n</details>", flush=True)


@options.reads(without=["humans", "agent", "group", "budget", "games"])
def diff(
    reading: options.Reading,
    a: Annotated[str, typer.Argument(metavar="A", help="A recording or a play, as `explain` prints it.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Another.")],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Where to look for an id. Without any, the ledger.", readable=False),
    ] = None,
    format_name: options.Format = "table",
) -> None:
    """Find where two plays part."""
    difference = recordings.diff(_recording(reading, a, paths), _recording(reading, b, paths))
    if format_name == "table":
        print_dicts(difference.rows, recordings.COLUMNS[:-2], format_name)
        for row in {row["step"]: row for row in difference.rows}.values():
            for side in "ab":
                if reasoning := row[f"{side}_reasoning"]:
                    print(printable(f"{side.upper()}'s reasoning at step {row['step']}: {reasoning}"), flush=True)
    else:
        print_dicts(difference.rows, recordings.COLUMNS, format_name)
    say("\n".join(difference.notes))


def _recording(reading: options.Reading, name: str, paths: list[Path] | None) -> Recording:
    with open_recordings(reading, [name], paths) as (ledger, _, (named,)):
        return recording_at(ledger, *named)
