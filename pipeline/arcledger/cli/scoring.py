"""`check`, `score` and `sql`."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import duckdb
import polars as pl
import typer

from arcledger.analysis.caveats import caveats_of
from arcledger.analysis.scorecard import rebuild_scorecard
from arcledger.cli import options
from arcledger.cli.output import print_dicts, print_rows
from arcledger.project.params import OWN_SHAPE
from arcledger.report.summary import describe_total
from arcledger.runtime.database import Connection, Row, is_corrupt
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import printable, say
from arcledger.sources.origin import Origin
from arcledger.tables.finding_texts import describe_finding, tally_findings
from arcledger.tables.ledger import Ledger
from arcledger.tables.models import sql_types
from arcledger_schemas.tables import TABLES

By = Literal["level", "run", "game", "scorecard", "tag", "agent", "split"]

# The table behind each choice, and the columns that fit a terminal. Other formats print every column.
_SCORE_TABLES: dict[By, tuple[str, str]] = {
    "level": ("level_scores", "recording_hash run game_id level actions baseline_actions score points_lost"),
    "run": ("runs", "recording_hash run agent game_id state level_actions resets score"),
    "game": ("game_scores", "scorecard_id game_id baseline_hash runs score score_ceiling unrecorded_runs"),
    "scorecard": (
        "scorecard_scores",
        "scorecard_id agent games score score_ceiling competition_score unscored_recordings unrecorded_runs "
        "is_finished",
    ),
    "tag": ("tag_scores", "scorecard_id tag games score unrecorded_runs"),
    "agent": (
        "agent_scores",
        "agent scorecards games game_set mean_score score_ceiling low high stddev_score best_of_n_score "
        "unscored_recordings unrecorded_runs is_finished",
    ),
    "split": ("split_scores", "agent split games mean_score score_ceiling low high"),
}
_MOST_ERRORS_SHOWN = 10
_MOST_TOTALS_SHOWN = 10


@options.reads()
def check(
    reading: options.Reading,
    paths: options.Paths,
    format_name: options.Format = "table",
) -> None:
    """Print the findings of recordings, scorecards or games. Exits 1 if any is an error."""
    with reading.ledger(paths, tries_games=bool(reading.replay)) as (ledger, origin):
        findings = ledger.rows("findings")
        if format_name == "table":
            for finding in findings:
                print(printable(describe_finding(finding)), flush=True)
        else:
            print_dicts(findings, list(sql_types("findings")), format_name)
        _finish(ledger, origin, findings)


@options.reads()
def score(
    reading: options.Reading,
    paths: options.Paths,
    by: Annotated[By, typer.Option(help="Which score table to print.")] = "game",
    format_name: Annotated[
        Literal["table", "json", "csv", "markdown", "latex", "scorecard"],
        typer.Option("--format", help="How to print the result. scorecard is the toolkit's JSON."),
    ] = "table",
    scorecard: Annotated[str | None, typer.Option(metavar="ID", help="Which card --format scorecard writes.")] = None,
) -> None:
    """Print scores. Exits 1 if a file was rejected."""
    with reading.ledger(paths) as (ledger, origin):
        if not any(item.kind in {"recording", "scorecard"} for item in origin.inputs):
            raise UsageError(f"there is metadata, and no recording or scorecard to score. {OWN_SHAPE}")
        table, brief = _SCORE_TABLES[by]
        if format_name == "scorecard":
            print(json.dumps(rebuild_scorecard(ledger, scorecard), indent=2), flush=True)
        else:
            rows = ledger.table(table)
            columns = _brief(rows, brief.split()) if format_name in {"table", "latex"} else rows.columns
            print_rows(rows.select(columns).iter_rows(), columns, format_name)
        if by == "game" and len(totals := ledger.rows("scorecard_scores")) <= _MOST_TOTALS_SHOWN:
            for total in totals:
                say(describe_total(total))
        elif by == "game":
            say("For the totals, use --by scorecard or --by agent.")
        for caveat in caveats_of(ledger, by):
            say(caveat)
        findings = ledger.rows("findings")
        unscored = [row for row in findings if row["severity"] == "error" or row["code"] == "needs-replay"]
        for finding in unscored[:_MOST_ERRORS_SHOWN]:
            say(describe_finding(finding))
        _finish(ledger, origin, findings, " `arcledger check` lists them." if findings else "")


@options.reads()
def sql(
    reading: options.Reading,
    query: Annotated[str, typer.Argument(help='DuckDB SQL, such as "FROM game_scores" or "SHOW TABLES".')],
    paths: options.OptionalPaths = None,
    format_name: options.Format = "table",
) -> None:
    """Query the tables of some paths, or of the project."""
    # Steps are by far the largest table, so they are built only if the query could see them.
    may_see_steps = re.search("steps|show|duckdb_|information_schema", query, re.IGNORECASE)
    with reading.tables(paths, [name for name in TABLES if name != "steps" or may_see_steps], as_built=True) as (
        tables,
        _,
    ):
        try:
            _print_query(tables, query, format_name)
        except duckdb.Error as error:
            if is_corrupt(error):
                raise
            raise UsageError(f'{error}\n`arcledger sql "SHOW TABLES"` lists the tables.') from error


def _print_query(connection: Connection, query: str, format_name: options.FormatName) -> None:
    result = connection.execute(query)
    if result is None or not result.description:
        raise UsageError('the query is empty. Try "FROM game_scores".')

    def rows() -> Iterator[tuple[Any, ...]]:
        while batch := result.fetchmany(10_000):
            yield from batch

    columns: list[str] = []
    for name, *_ in result.description:
        columns.append(name if name not in columns else f"{name}_{len(columns) + 1}")
    print_rows(rows(), columns, format_name)


def _brief(rows: pl.DataFrame, names: list[str]) -> list[str]:
    """The ceiling is shown only where some total is a range, and the interval only where there is one."""
    idle = set()
    if "score_ceiling" in names and rows["score_ceiling"].equals(
        rows["mean_score" if "mean_score" in names else "score"]
    ):
        idle.add("score_ceiling")
    if "low" in names and not rows["low"].count():
        idle |= {"low", "high"}
    if "is_finished" in names and rows["is_finished"].all():
        idle.add("is_finished")
    return [name for name in names if name not in idle]


def _finish(ledger: Ledger, origin: Origin, findings: list[Row], hint: str = "") -> None:
    ledger.validated.tell_of_bystanders()
    kinds = Counter(item.kind for item in origin.inputs)
    kinds["scorecard"] = len({(item.source, item.path_of_file) for item in origin.inputs if item.kind == "scorecard"})
    kinds["recording"] -= ledger.validated.passed_over
    if not kinds["recording"] + kinds["scorecard"] and ledger.validated.passed_over:
        raise UsageError(f"there is no recording or scorecard to read. {OWN_SHAPE}")
    say(tally_findings(findings, kinds) + hint)
    if any(finding["severity"] == "error" for finding in findings):
        raise typer.Exit(1)
