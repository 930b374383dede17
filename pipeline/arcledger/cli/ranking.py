"""`rank` and `plan`."""

from typing import Annotated

import typer

from arcledger.analysis import planning, ranking, sides
from arcledger.analysis.answers import Answer
from arcledger.analysis.names import short_names
from arcledger.analysis.revisions import Revisions
from arcledger.cli import options
from arcledger.cli.output import markdown_sentence, print_dicts
from arcledger.cli.paper import print_ranking
from arcledger.runtime.database import Row
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import printable, say

_BRIEF = ("agent", "passes", "games", "mean_score", "mean_levels", "is_leader", "difference", "low", "high", "verdict")


@options.reads(without=["humans"])
def rank(
    reading: options.Reading,
    paths: options.OptionalPaths = None,
    against: options.Control = None,
    experiments: Annotated[
        bool, typer.Option("--experiments", help="Also rank the `dvc exp` experiments of the current commit.")
    ] = False,
    measure: options.Measure = "score",
    detect: options.Detect = None,
    seed: options.Seed = 0,
    format_name: options.Format = "table",
) -> None:
    """Say which agents cannot be told from the best, and which beat a control."""
    if experiments and paths:
        raise UsageError("--experiments ranks those of the ledger, so it takes no PATH.")
    with (
        reading.tables(paths, sides.TABLES) as (tables, origin),
        Revisions(games=reading.games_in(origin)) as revisions,
    ):
        agents, reference = revisions.rivals(tables, against, experiments=experiments)
        found = ranking.rank(agents, reference, measure, detect, seed)
    _print_answer(found, format_name)
    if format_name == "latex":
        print_ranking(found)
    elif format_name in {"json", "csv"}:
        print_dicts(found.rows, found.columns, format_name)
    else:
        names = short_names([row["agent"] for row in found.rows])
        rows = [row | {"agent": names[row["agent"]], "notes": ", ".join(row["notes"])} for row in found.rows]
        print_dicts(rows, _brief(rows), format_name)


@options.reads(without=["humans"])
def plan(
    reading: options.Reading,
    detect: Annotated[float, typer.Option(metavar="POINTS", help="The difference in the mean score to detect.")],
    paths: options.OptionalPaths = None,
    against: Annotated[
        str | None, typer.Option(metavar="SIDE", help="Take the games and the noise from this one, not the leaders.")
    ] = None,
    format_name: options.Format = "table",
) -> None:
    """Say how often to play each game, so as to detect a difference with the fewest plays."""
    with (
        reading.tables(paths, sides.TABLES) as (tables, origin),
        Revisions(games=reading.games_in(origin)) as revisions,
    ):
        found = planning.plan(*revisions.rivals(tables, against, experiments=False), detect)
    _print_answer(found, format_name)
    print_dicts(found.rows, planning.COLUMNS, format_name)


def _print_answer(found: Answer, format_name: options.FormatName) -> None:
    if format_name == "table":
        print(*map(printable, found.notes), "", sep="\n")
    elif format_name == "markdown":
        print(*(f"- {markdown_sentence(note)}" for note in found.notes), "", sep="\n")
    else:
        say("\n".join(found.notes))


def _brief(rows: list[Row]) -> list[str]:
    """The usual columns, and any other that has something to tell."""
    is_telling = {
        "set": len({row["set"] for row in rows} - {None}) > 1,
        "score_ceiling": any(round((row["score_ceiling"] or 0) - (row["mean_score"] or 0), 9) for row in rows),
        "notes": any(row["notes"] for row in rows),
    }
    return [name for name in rows[0] if name in _BRIEF or is_telling.get(name)]
