"""`report`."""

import dataclasses
import shlex
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from arcledger.cli import options
from arcledger.project.params import Report
from arcledger.report.addresses import page_of_run
from arcledger.report.folder import FRONT_PAGE, ReportFolder
from arcledger.report.site import SiteRequest, write_site
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import printable, say
from arcledger.tables.preparing import prepared

Viewers = Annotated[int | None, typer.Option(min=0, help="The most plays that get a viewer. Default: all that fit.")]
Megabytes = Annotated[
    float | None,
    typer.Option(metavar="N", help=f"The size that the report stays within. Default: {Report().megabytes}."),
]
Runs = Annotated[list[str] | None, typer.Option("--run", metavar="ID", help="A play that gets a viewer in any case.")]
Restore = Annotated[bool, typer.Option("--restore", help="Get missing frames by replay, which runs the games' Python.")]


@options.reads()
def report(
    reading: options.Reading,
    output: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, or an earlier report.")],
    paths: options.OptionalPaths = None,
    viewers: Viewers = None,
    megabytes: Megabytes = None,
    runs: Runs = None,
    restore: Restore = False,
    control: options.Control = None,
    force: options.Force = False,
) -> None:
    """Write the HTML report of some paths, or of the ledger."""
    if megabytes is not None and not megabytes > 0:
        raise UsageError("--megabytes is a size above 0, such as 200.")
    with ReportFolder(output, force=force) as folder, reading.tables(paths, is_published=True) as (tables, origin):
        preset = origin.params.report
        limits = Report(preset.viewers if viewers is None else viewers, megabytes or preset.megabytes)
        has_paths, has_sources = paths or reading.humans, any(item.kind == "game-source" for item in origin.inputs)
        roots = [
            *(paths or ()),
            *(reading.humans or ()),
            *(reading.environments or ()),
            *filter(None, [reading.mapping]),
        ]
        local = sorted({str(root.parent) for root in roots if root.is_absolute() and root.parent.name}, reverse=True)
        command = f"arcledger report {_arguments(reading, paths or [])}".rstrip()
        for_compare = _arguments(dataclasses.replace(reading, humans=None), paths or [])
        lacks_sources, splits = bool(has_paths) and not has_sources, origin.params.splits
        request = SiteRequest(
            limits,
            runs or (),
            restore,
            command,
            for_compare,
            not has_paths,
            lacks_sources,
            splits,
            local,
            control or origin.params.control,
        )
        written = write_site(tables, cache(lambda: prepared(origin)), folder, request)
    say(f"Wrote {written.size / 1e6:,.1f} MB, where {written.describe()}.")
    for page in map(page_of_run, runs) if runs else [FRONT_PAGE]:
        say(f"Open {output / page} in a browser.")


def _arguments(reading: options.Reading, paths: list[Path]) -> str:
    """What makes a command read the same input in the same way."""
    words = list(map(_word, paths))
    for name, given in vars(reading).items():
        if given is True:
            words.append(f"--{name}")
        elif given and name != "workers":
            words += [
                word
                for value in (given if isinstance(given, list) else [given])
                for word in (f"--{name}", _word(value))
            ]
    return printable(shlex.join(words))


def _word(value: object) -> str:
    """A report names no local folder, so only a path below this one can be given whole. The page explains the rest."""
    if not isinstance(value, Path):
        return str(value)
    path = value.relative_to(Path.cwd()) if value.is_relative_to(Path.cwd()) else value
    return f"PATH_TO/{path.name}" if path.is_absolute() else f"./{path}" if str(path).startswith("-") else str(path)
