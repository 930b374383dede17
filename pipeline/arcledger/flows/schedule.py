"""Serving `dvc repro` on a Prefect schedule."""

import logging
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from prefect import flow, get_run_logger
from prefect import serve as serve_deployments
from prefect.artifacts import create_markdown_artifact
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from arcledger.flows.server import prefect_server
from arcledger.flows.summaries import pulled_section, section
from arcledger.project.folders import Project
from arcledger.project.programs import DVC
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.terminal import say
from arcledger.store.index import Entry, Store
from arcledger.tables.built import open_built

_NOT_PULLED = "Not pulled: "
_ERRORS = ("arcledger: ", "ERROR: ")


@flow(name="arcledger", persist_result=False)
def repro(root: str) -> None:
    """Runs `dvc repro`, and leaves its output as logs and a summary as an artifact."""
    project = Project.find(Path(root))
    known = len(_history(project))
    status, lines = _run_dvc(project)
    missed = [(line.removeprefix(_NOT_PULLED),) for line in lines if line.startswith(_NOT_PULLED)]
    reason = next((line for line in lines if line.startswith(_ERRORS)), f"`dvc repro` ended with status {status}")
    summary = (
        section("Failures", ("Why the run stopped",), [(reason,)]) if status else _rejected_section(project),
        section("Not pulled", ("Why",), missed),
        pulled_section(_history(project)[known:]),
    )
    create_markdown_artifact("".join(summary), "arcledger-summary", "What this run pulled and rejected.")
    if status:
        raise LedgerError(reason.removeprefix("arcledger: "))


def serve(project: Project, cron: str, port: int) -> None:
    """Runs until it is stopped."""
    try:
        deployment = repro.to_deployment(
            project.root.name,
            schedule=Cron(cron),
            parameters={"root": str(project.root)},
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
    except ValueError as error:
        raise UsageError(f'{cron!r} is not a cron schedule. Nightly at 03:00 UTC is "0 3 * * *".') from error
    with prefect_server(project, port) as url:
        where = url.removesuffix("/api")
        say(f"Running `dvc repro` in {project.root} at {cron} (UTC), through Prefect at {where}. Stop with Ctrl-C.")
        serve_deployments(deployment, limit=1, print_starting_message=False)  # type: ignore[arg-type]


def _run_dvc(project: Project) -> tuple[int, list[str]]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT__")}
    # The stages call `arcledger`, which is installed beside this interpreter.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment |= {"PATH": path, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8", "DVC_NO_ANALYTICS": "1"}
    log, lines = get_run_logger(), []
    with subprocess.Popen(
        [*DVC, "repro"],
        cwd=project.root,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as dvc:
        for line in filter(None, map(str.rstrip, dvc.stdout or ())):
            log.log(logging.ERROR if line.startswith((_NOT_PULLED, *_ERRORS)) else logging.INFO, "%s", line)
            print(line, flush=True)
            lines.append(line)
    return dvc.returncode, lines


def _history(project: Project) -> list[Entry]:
    with suppress(LedgerError):  # `dvc repro` says what is wrong with the store.
        return Store(project).history
    return []


def _rejected_section(project: Project) -> str:
    with open_built(project) as tables:
        query = "SELECT source, path, line, code, message FROM findings WHERE severity = 'error' ORDER BY ALL"
        return section(
            "Errors in rejected files", ("Source", "Path", "Line", "Code", "Why"), tables.execute(query).fetchall()
        )
