"""The list of commands."""

from typing import Annotated

import typer

from arcledger.cli import comparing, exploring, projects, replaying, reporting, scoring, verifying

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(version("arcledger"))
        raise typer.Exit


@app.callback()
def arcledger(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Validated, versioned baseline and score tables from ARC-AGI-3 recordings.

    Exit status: 0 fine, 1 errors found or a gate failed, 2 wrong usage or nothing to read.
    """


for module in (scoring, exploring, comparing, replaying, reporting, verifying, projects):
    for command in module.COMMANDS:
        app.command()(command)
