"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

from arcledger.cli import options
from arcledger.runtime.terminal import say


@options.reads()
def report(
    reading: options.Reading,
    output: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, or an earlier report.")],
    paths: options.OptionalPaths = None,
    viewers: Annotated[int | None, typer.Option(min=0, help="How many runs get a viewer. Default: 50.")] = None,
) -> None:
    """Write the HTML report of some paths, or of the project."""
    from arcledger.report.folder import refuse_foreign_folder
    from arcledger.report.site import write_site

    refuse_foreign_folder(output)
    with reading.tables(paths) as (tables, origin):
        write_site(tables, origin, output, origin.params.report.viewers if viewers is None else viewers)
    say(f"Open {output / 'index.html'} in a browser.")


COMMANDS = (report,)
