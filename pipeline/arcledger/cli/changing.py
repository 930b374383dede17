"""`changes`."""

import tempfile
import textwrap
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from arcledger.analysis.changes import note
from arcledger.analysis.changes.finding import COLUMNS, COMPARED, Changes, changes_since_played
from arcledger.analysis.revisions import changes_since
from arcledger.cli import options
from arcledger.cli.layout import terminal_width
from arcledger.cli.output import markdown_sentence, print_dicts
from arcledger.project.folders import Project
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import printable, say
from arcledger.tables.snapshots import snapshot_of

_WIDTH = 100  # Where there is no terminal to ask.


@options.reads(without=["humans", "games"])
def changes(
    reading: options.Reading,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[REV | PATH...]",
            help="A git revision or an experiment, by default HEAD. With --as-played, files, folders or archives.",
        ),
    ] = None,
    as_played: Annotated[
        bool, typer.Option("--as-played", help="Start from each play's score under the baseline and rules of its day.")
    ] = False,
    format_name: options.Format = "table",
) -> None:
    """Say which scores moved since a git revision, or since they were played, and why."""
    names = names or []
    if not as_played and len(names) > 1:
        raise UsageError("`changes` takes one revision. To read paths, add --as-played.")
    revision = names[0] if names else "HEAD"
    with (
        reading.tables(list(map(Path, names)) if as_played else None, COMPARED) as (tables, _),
        tempfile.TemporaryDirectory(prefix="arcledger-") as scratch,
    ):
        today = snapshot_of(tables, COMPARED)
        if as_played:
            found, since = changes_since_played(today, Path(scratch)), "since the plays' own days"
        else:
            found, since = changes_since(Project.find(Path()), revision, today, Path(scratch)), f"since {revision}"
        undated = as_played and today["runs"].filter(pl.col("played_rules").is_null(), is_human=False)["score"].count()
    if format_name not in {"table", "markdown"}:
        print_dicts(found.rows(), COLUMNS, format_name)
    if found.is_empty:
        say(f"Nothing moved {since}.")
    elif format_name == "markdown":
        _print_markdown(found, since)
    elif format_name == "table":
        _print_text(found)
    else:
        say(note.summary(found))
    if undated:
        say(f"Plays with no date, and no card that shows their baseline and rules, take today's score: {undated:,}.")


def _print_text(found: Changes) -> None:
    def fill(text: str, indent: str = "") -> str:
        width = terminal_width(_WIDTH)
        return textwrap.fill(
            printable(text), width, initial_indent=indent, subsequent_indent=indent * 2, break_on_hyphens=False
        )

    print(fill(note.headline(found)))
    if rows := note.agent_table(found):
        print()
        print_dicts(rows, list(rows[0]), "table")
    for section in note.sections(found):
        print("", fill(section.text), *(fill(item, "  ") for item in section.items), sep="\n", flush=True)


def _print_markdown(found: Changes, since: str) -> None:
    print(f"### Scores {markdown_sentence(since)}\n\n{markdown_sentence(note.headline(found))}")
    if rows := note.agent_table(found):
        print()
        print_dicts(rows, list(rows[0]), "markdown")
    for section in note.sections(found):
        print(f"\n{markdown_sentence(section.text)}", flush=True)
        if section.items:
            print("", *(f"- {markdown_sentence(item)}" for item in section.items), sep="\n", flush=True)
