"""What `dvc repro` calls. Each module is one stage."""

import importlib
from pathlib import Path
from typing import Literal

from arcledger.project.folders import Project
from arcledger.project.pipeline_file import require_todays_stages
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.workers import sharing_workers

Stage = Literal["pull", "validate", "tables", "report"]


def run_stage(name: str) -> None:
    """Imports only the stage that runs."""
    project = Project.find(Path())
    require_todays_stages(project, name)
    try:
        with project.writing(), sharing_workers():
            importlib.import_module(f"arcledger.stages.{name}").run(project)
    except OSError as error:
        raise LedgerError(
            f"the {name} stage could not read or write a file ({error}). "
            "Nothing that was pulled is lost. Check the free space and the permissions, and run `dvc repro` again."
        ) from error
