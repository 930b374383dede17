"""`compare` and `diff`."""

from pathlib import Path
from typing import Annotated

import typer

from arcledger.cli import options
from arcledger.cli.output import print_dicts
from arcledger.cli.sides import open_sides
from arcledger.runtime.terminal import printable, say


@options.reads(without=["humans"])
def compare(
    reading: options.Reading,
    a: Annotated[str, typer.Argument(metavar="A", help="The reference: an agent, a scorecard id or a path.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The candidate.")],
    paths: options.OptionalPaths = None,
    fail_on_regression: Annotated[
        bool, typer.Option("--fail-on-regression", help="Exit 1 if the whole interval of B − A is below zero.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, help="The bootstrap's seed.")] = 0,
    format_name: options.Format = "table",
) -> None:
    """Compare two agents or scorecards. Every difference is B − A."""
    from arcledger.analysis import compare as scores

    with open_sides(reading, [a, b], paths, scores.TABLES) as (tables, _, (reference, candidate)):
        comparison = scores.compare(tables, reference, candidate, seed)
    print_dicts(comparison.rows, scores.COLUMNS, format_name)
    say("\n".join(comparison.notes))
    if fail_on_regression and comparison.is_regression:
        raise typer.Exit(1)


@options.reads(without=["humans", "agent", "budget"])
def diff(
    reading: options.Reading,
    a: Annotated[Path, typer.Argument(metavar="A", help="A recording.", readable=False)],
    b: Annotated[Path, typer.Argument(metavar="B", help="Another recording.", readable=False)],
    format_name: options.Format = "table",
) -> None:
    """Find where two recordings part."""
    from arcledger.analysis import diff as recordings
    from arcledger.analysis.single import only_recording

    sides = []
    for path in (a, b):
        with reading.ledger([path]) as (ledger, origin):
            sides.append(only_recording(ledger, origin, path))
    difference = recordings.diff(*sides)
    if format_name == "table":
        print_dicts(difference.rows, recordings.COLUMNS[:-2], format_name)
        for row in {row["step"]: row for row in difference.rows}.values():
            for side in "ab":
                if reasoning := row[f"{side}_reasoning"]:
                    print(printable(f"{side.upper()}'s reasoning at step {row['step']}: {reasoning}"), flush=True)
    else:
        print_dicts(difference.rows, recordings.COLUMNS, format_name)
    say("\n".join(difference.notes))


COMMANDS = (compare, diff)
