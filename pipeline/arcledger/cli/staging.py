"""`stage`."""

from typing import Annotated

import typer

from arcledger.stages import Stage, run_stage


def stage(name: Annotated[Stage, typer.Argument(help="The stage.")]) -> None:
    """Run one stage of the pipeline. `dvc repro` calls this."""
    run_stage(name)
