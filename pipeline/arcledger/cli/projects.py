"""The commands of a project: `init`, `changes`, `serve` and `stage`."""

import importlib
import shlex
import tempfile
from pathlib import Path
from typing import Annotated, Literal

import typer

from arcledger.cli import options
from arcledger.cli.output import print_dicts
from arcledger.project.folders import Project
from arcledger.runtime.terminal import say


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The project's folder, new or existing.")],
    recordings: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="A folder, file, archive or URL.")
    ] = None,
    environments: Annotated[list[str] | None, typer.Option(metavar="PATH", help="Metadata and game sources.")] = None,
    humans: Annotated[list[str] | None, typer.Option(metavar="PATH", help="Human plays.")] = None,
) -> None:
    """Make a git and DVC project, ready for `dvc repro`."""
    from arcledger.project.scaffold import init_project

    init_project(folder, recordings or [], environments or [], humans or [])
    if not recordings and not humans:
        say(f"Put recordings in {folder / 'recordings'}, or name their folders in params.yaml.")
    say(f"The project is ready. Next: cd {shlex.quote(str(folder))} && dvc repro")


def changes(
    revision: Annotated[str, typer.Argument(metavar="[REV]", help="A git revision.")] = "HEAD",
    format_name: options.Format = "table",
) -> None:
    """Print what moved since a git revision: versions, baselines and scores."""
    from arcledger.analysis.changes import COLUMNS, describe_changes
    from arcledger.analysis.revisions import changes_since

    with tempfile.TemporaryDirectory(prefix="arcledger-") as scratch:
        rows = changes_since(Project.find(Path()), revision, Path(scratch))
    if rows or format_name != "table":
        print_dicts(rows, COLUMNS[:-2] if format_name == "table" else COLUMNS, format_name)
    say(describe_changes(rows) if rows else f"Nothing moved since {revision}.")


def serve(
    cron: Annotated[str, typer.Option(help="When to run, in UTC.")] = "0 3 * * *",
    port: Annotated[int, typer.Option(help="The port of the local Prefect server, if you have none.")] = 4200,
) -> None:
    """Run `dvc repro` on a Prefect schedule, until stopped."""
    from arcledger.flows.prefect_setup import configure_prefect

    project = Project.find(Path())
    configure_prefect(project)
    from arcledger.flows import schedule

    schedule.serve(project.root, cron, port)


def stage(name: Annotated[Literal["pull", "validate", "tables", "report"], typer.Argument(help="The stage.")]) -> None:
    """Run one stage of the pipeline. `dvc repro` calls this."""
    from filelock import FileLock

    project = Project.find(Path())
    # A stage outlives a `dvc` that was killed alone. The next one waits for it.
    with FileLock(project.state("stage.lock")):
        project.clear_scratch()
        importlib.import_module(f"arcledger.stages.{name}").run(project)
        project.clear_scratch()


COMMANDS = (init, changes, serve, stage)
