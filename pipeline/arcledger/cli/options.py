"""The arguments and options that several commands share."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from arcledger import params
from arcledger.errors import UsageError

if TYPE_CHECKING:
    from arcledger.paths import Session

FormatName = Literal["table", "json", "csv", "markdown"]

Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, folders or archives.", readable=False)]
OptionalPaths = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[PATH]...", help="Files, folders or archives. Without any, the project.", readable=False),
]
Environments = Annotated[
    list[Path] | None,
    typer.Option(metavar="DIR", help="Metadata and game sources. Default: environment_files, if it exists."),
]
Humans = Annotated[list[Path] | None, typer.Option(metavar="PATH", help="Human plays.")]
Rules = Annotated[params.Rules | None, typer.Option(help="The scoring rules. Default: 2026-04.")]
Baselines = Annotated[params.Baselines | None, typer.Option(help="Which baselines to score against. Default: latest.")]
Resets = Annotated[params.Resets | None, typer.Option(help="level-only for competition mode. Default: auto.")]
Workers = Annotated[int | None, typer.Option(min=1, help="The number of processes. Default: one a core.")]
Format = Annotated[FormatName, typer.Option("--format", help="How to print the result.")]


def read(
    paths: list[Path],
    environments: list[Path] | None,
    rules: params.Rules | None,
    baselines: params.Baselines | None,
    resets: params.Resets | None,
    humans: list[Path] | None = None,
    workers: int | None = None,
    *,
    label_by_path: bool = False,
) -> AbstractContextManager["Session"]:
    from arcledger.paths import Request, read_paths

    default = params.Params()
    score = params.Score(rules or default.score.rules, baselines or default.score.baselines)
    compute = params.Compute(workers or "auto")
    return read_paths(
        Request(paths, environments, humans or (), score, resets or default.validate.resets, compute, label_by_path)
    )


def refuse_in_project(**given: object) -> None:
    """A project's tables are already built, so an option that changes scores would be silently ignored."""
    if names := [f"--{name}" for name, value in given.items() if value]:
        raise UsageError(f"{', '.join(names)} needs a PATH. In a project, edit params.yaml and run `dvc repro`.")
