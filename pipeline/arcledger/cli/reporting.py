"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

from arcledger.cli import options
from arcledger.params import Report
from arcledger.project import Project
from arcledger.terminal import say


def report(
    output: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, or an earlier report.")],
    paths: options.OptionalPaths = None,
    viewers: Annotated[int | None, typer.Option(min=0, help="How many runs get a viewer. Default: 50.")] = None,
    environments: options.Environments = None,
    rules: options.Rules = None,
    baselines: options.Baselines = None,
    resets: options.Resets = None,
    humans: options.Humans = None,
    workers: options.Workers = None,
) -> None:
    """Write the HTML report of some paths, or of the project."""
    from arcledger.report.folder import refuse_foreign_folder

    refuse_foreign_folder(output)
    if paths or humans:
        with options.read(paths or [], environments, rules, baselines, resets, humans, workers) as session:
            from arcledger.report.site import write_site

            with session.tables() as tables:
                most = Report().viewers if viewers is None else viewers
                write_site(tables, session.inputs, output, most, session.scratch / "frames", session.request.compute)
    else:
        from arcledger.report.stage import write_project_site

        options.refuse_in_project(environments=environments, rules=rules, baselines=baselines, resets=resets)
        write_project_site(Project.find(Path()), output, viewers)
    say(f"Open {output / 'index.html'} in a browser.")
