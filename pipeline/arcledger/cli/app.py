"""The list of commands. Only the module of the one that runs is imported, since each needs other libraries."""

import importlib
from importlib.metadata import version
from typing import Annotated

import typer

_MODULES = {
    "scoring": ("check", "score", "sql"),
    "exploring": ("explain", "export"),
    "ranking": ("rank", "plan"),
    "comparing": ("compare", "diff"),
    "replaying": ("replay", "trim", "render"),
    "reporting": ("report",),
    "verifying": ("bundle", "verify"),
    "changing": ("changes",),
    "projects": ("init", "renew", "merge", "forget", "serve"),
    "staging": ("stage",),
}


def app_for(first_argument: str | None = None) -> typer.Typer:
    """With every command, unless the argument names one."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(arcledger)
    for module in [name for name, commands in _MODULES.items() if first_argument in commands] or _MODULES:
        for command in _MODULES[module]:
            app.command()(getattr(importlib.import_module(f"arcledger.cli.{module}"), command))
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(version("arcledger"))
        raise typer.Exit


def arcledger(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Validated, versioned baseline and score tables from ARC-AGI-3 recordings.

    Exit status: 0 fine, 1 errors found or a gate failed, 2 wrong usage or nothing to read.
    """
