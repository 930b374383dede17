"""`check`, `score` and `sql`."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import duckdb
import polars as pl
import typer

from arcledger.analysis.names import short_names
from arcledger.analysis.notes import texts_on
from arcledger.analysis.scorecard import rebuild_scorecard
from arcledger.cli import options
from arcledger.cli.output import print_dicts, print_rows
from arcledger.formats.kinds import Kind
from arcledger.project.folders import Project
from arcledger.project.params import Params
from arcledger.report.summary import describe_total
from arcledger.runtime.database import Connection, Row, is_corrupt
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import printable, say
from arcledger.sources.mapping_hint import mapping_hint
from arcledger.tables.finding_texts import describe_finding, tally_findings
from arcledger.tables.ledger import Ledger
from arcledger.tables.models import key_of, sql_types
from arcledger.tables.publish import validated_ledger
from arcledger_schemas.tables import TABLES

By = Literal["level", "run", "game", "scorecard", "tag", "agent", "split"]

# The table behind each choice, and the columns that fit a terminal. Other formats print every column.
_SCORE_TABLES: dict[By, tuple[str, str]] = {
    "level": ("level_scores", "recording_hash run game_id level actions baseline_actions score points_lost"),
    "run": ("runs", "recording_hash run agent game_id state level_actions resets score"),
    "game": ("game_scores", "scorecard_id game_id baseline_hash runs score score_ceiling unrecorded_runs"),
    "scorecard": (
        "scorecard_scores",
        "scorecard_id agent games score score_ceiling notes",
    ),
    "tag": ("tag_scores", "scorecard_id tag games score unrecorded_runs"),
    "agent": (
        "agent_scores",
        "agent passes games game_set mean_score score_ceiling low high stddev_score best_of_n_score notes",
    ),
    "split": ("split_scores", "agent split games mean_score score_ceiling low high"),
}
_MOST_ERRORS_SHOWN = 10
_MOST_TOTALS_SHOWN = 10


class _Subject(NamedTuple):
    """The tables of some paths, or those that the project has built."""

    table: Callable[[str], pl.DataFrame]
    kinds: Counter[Kind]  # The number of files of each.
    params: Params | None  # A project's, which say where its files lie.
    ledger: Ledger | None
    mapping_hint: Callable[[], str] = str  # For paths that hold nothing to read.


@contextmanager
def _subject(reading: options.Reading, paths: list[Path] | None, *, tries_games: bool = False) -> Iterator[_Subject]:
    if paths or reading.humans:
        with reading.ledger(paths or [], tries_games=tries_games) as (ledger, origin):
            kinds = Counter(item.kind for item in origin.inputs)
            kinds["scorecard"] = len({(i.source, i.path_of_file) for i in origin.inputs if i.kind == "scorecard"})
            kinds["recording"] -= ledger.validated.passed_over
            yield _Subject(ledger.table, kinds, None, ledger, lambda: mapping_hint(paths or [], origin.inputs))
        return
    with reading.tables(None, [name for name in TABLES if name != "steps"]) as (tables, origin):

        def table(name: str) -> pl.DataFrame:
            return pl.DataFrame(tables.sql(f"FROM {name} ORDER BY {', '.join(key_of(name))}"))

        kinds = Counter(item.kind for item in origin.inputs if item.is_present)
        kinds["recording"] = len(table("recordings"))
        yield _Subject(table, kinds, origin.params, None)


@options.reads()
def check(
    reading: options.Reading,
    paths: options.OptionalPaths = None,
    format_name: options.Format = "table",
) -> None:
    """Print the findings of recordings, cards or games. Exits 1 if any is an error."""
    with _subject(reading, paths, tries_games=bool(reading.replay)) as subject:
        findings = subject.table("findings").to_dicts()
        if format_name == "table":
            for finding in findings:
                print(printable(describe_finding(finding, subject.params)), flush=True)
        else:
            print_dicts(findings, list(sql_types("findings")), format_name)
        _finish(subject, findings)


@options.reads()
def score(
    reading: options.Reading,
    paths: options.OptionalPaths = None,
    by: Annotated[By, typer.Option(help="Which score table to print.")] = "game",
    format_name: Annotated[
        Literal["table", "json", "csv", "markdown", "latex", "scorecard"],
        typer.Option("--format", help="How to print the result. scorecard is the toolkit's JSON."),
    ] = "table",
    scorecard: Annotated[str | None, typer.Option(metavar="ID", help="Which card --format scorecard writes.")] = None,
) -> None:
    """Print scores. Exits 1 if a file was rejected."""
    with _subject(reading, paths) as subject:
        if subject.ledger and not subject.kinds["recording"] + subject.kinds["scorecard"]:
            raise UsageError(f"there is no recording or card to score. {subject.mapping_hint()}")
        table, brief = _SCORE_TABLES[by]
        if format_name == "scorecard":
            print(json.dumps(_card(subject, reading, scorecard), indent=2), flush=True)
        else:
            rows = subject.table(table)
            if format_name in {"table", "latex"} and "notes" in brief:
                rows = _with_notes(rows)
            columns = _brief(rows, brief.split()) if format_name in {"table", "latex"} else rows.columns
            print_rows(rows.select(columns).iter_rows(), columns, format_name)
        if by == "game" and len(totals := subject.table("scorecard_scores")) <= _MOST_TOTALS_SHOWN:
            for total in totals.to_dicts():
                say(describe_total(total))
        elif format_name not in {"table", "latex"} or "notes" not in brief:
            _tell_notes(subject.table("agent_scores"), has_hint=by == "game")
        if unlike := _unlike_games(subject, by):
            say(unlike)
        findings = subject.table("findings").to_dicts()
        unscored = [row for row in findings if row["severity"] == "error" or row["code"] == "needs-replay"]
        for finding in unscored[:_MOST_ERRORS_SHOWN]:
            say(describe_finding(finding, subject.params))
        _finish(subject, findings, f" `arcledger check{' PATH' if paths else ''}` lists them." if findings else "")


def _with_notes(rows: pl.DataFrame) -> pl.DataFrame:
    notes = pl.Series([", ".join(texts_on(row)) for row in rows.to_dicts()], dtype=pl.String)
    return rows.with_columns(pl.col("agent").replace(short_names(set(rows["agent"]))), notes=notes)


def _tell_notes(agents: pl.DataFrame, *, has_hint: bool) -> None:
    """Where the rows have no place for them."""
    noted = [f"{row['agent']}: {', '.join(notes)}." for row in agents.to_dicts() if (notes := texts_on(row))]
    for line in noted[:_MOST_TOTALS_SHOWN]:
        say(line)
    if has_hint or noted[_MOST_TOTALS_SHOWN:]:
        say("For the totals and their notes, use --by scorecard or --by agent.")


def _unlike_games(subject: _Subject, by: By) -> str | None:
    if by == "agent" and subject.table("agent_scores")["game_set"].drop_nulls().n_unique() > 1:
        return "These agents played different games, so only those with the same game_set can be ranked."
    game_sets = subject.table("game_scores").group_by("scorecard_id").agg(pl.col("game_id").sort())["game_id"]
    if by in {"game", "scorecard", "tag"} and game_sets.n_unique() > 1:
        return "These scorecards cover different games or versions, so their totals cannot be ranked."
    return None


def _card(subject: _Subject, reading: options.Reading, scorecard_id: str | None) -> dict[str, Any]:
    """It needs working columns that are not published."""
    if subject.ledger:
        return rebuild_scorecard(subject.ledger, scorecard_id)
    with validated_ledger(Project.find(Path()), subject.params or Params(), reading.games) as (ledger, _):
        return rebuild_scorecard(ledger, scorecard_id)


@options.reads()
def sql(
    reading: options.Reading,
    query: Annotated[str, typer.Argument(help='DuckDB SQL, such as "FROM game_scores" or "SHOW TABLES".')],
    paths: options.OptionalPaths = None,
    format_name: options.Format = "table",
) -> None:
    """Query the tables of some paths, or of the ledger."""
    # Steps are by far the largest table, so they are built only if the query could see them.
    may_see_steps = re.search("steps|show|duckdb_|information_schema", query, re.IGNORECASE)
    names = [name for name in TABLES if name != "steps" or may_see_steps]
    with reading.tables_for_sql(paths, names) as (tables, _):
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
    if "notes" in names and (rows["notes"] == "").all():
        idle.add("notes")
    return [name for name in names if name not in idle]


def _finish(subject: _Subject, findings: list[Row], hint: str = "") -> None:
    if subject.ledger and subject.ledger.validated.passed_over:
        subject.ledger.validated.tell_of_bystanders()
        if not subject.kinds["recording"] + subject.kinds["scorecard"]:
            raise UsageError(f"there is no recording or card to read. {subject.mapping_hint()}")
    say(tally_findings(findings, subject.kinds) + hint)
    if any(finding["severity"] == "error" for finding in findings):
        raise typer.Exit(1)
