"""Serving `dvc repro` on a Prefect schedule."""

import logging
import os
import platform
import re
import subprocess
import sys
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from prefect import flow, get_run_logger, task
from prefect import serve as serve_deployments
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from arcledger.flows.artifacts import pulled_section, section
from arcledger.flows.client import using
from arcledger.flows.prefect_server import Server
from arcledger.project.folders import Project
from arcledger.project.programs import DVC
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.terminal import say
from arcledger.store.entries import StoredFile
from arcledger.store.index import Store
from arcledger.tables.built import reading_built

_NOT_PULLED = "Not pulled: "
_ERRORS = ("arcledger: ", "ERROR: ")
_STAGE_BEGINS = re.compile(r"Running stage '(.+)':")
_STAGE_FAILED = "ERROR: failed to reproduce"


@flow(name="arcledger", persist_result=False)
def repro(root: str) -> None:
    """Runs `dvc repro`, and leaves its output as logs and a summary as an artifact."""
    project = Project.find(Path(root))
    known = len(_history(project))
    failure, lines = _run_dvc(project)
    pulled = _history(project)[known:]
    missed = [line.removeprefix(_NOT_PULLED) for line in lines if line.startswith(_NOT_PULLED)]
    summary = (
        section("Failures", [failure]) if failure else _rejected_sections(project, pulled),
        section("Not pulled", missed),
        pulled_section(pulled),
    )
    create_markdown_artifact("".join(summary), "arcledger-summary", "What this build pulled and rejected.")
    if failure:
        raise LedgerError(failure)


@task(cache_policy=NO_CACHE, persist_result=False, task_run_name="stage {name}")
def follow_stage(name: str, read_to_its_end: Callable[[], list[str]]) -> None:
    """Lasts as long as DVC runs the stage, and fails if the stage does."""
    if any(line.startswith(_STAGE_FAILED) for line in read_to_its_end()):
        raise LedgerError(f"the stage {name} failed.")


def serve(project: Project, cron: str, server: Server) -> None:
    """Runs until it is stopped."""
    try:
        deployment = repro.to_deployment(
            _deployment_name(project),
            description=f"Runs `dvc repro` in {project.root} on {platform.node()}.",
            schedule=Cron(cron),
            parameters={"root": str(project.root)},
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
    except ValueError as error:
        raise UsageError(f'{cron!r} is not a cron schedule. Nightly at 03:00 UTC is "0 3 * * *".') from error
    with using(server) as url:
        where = url.removesuffix("/api")
        say(f"Running `dvc repro` in {project.root} at {cron} (UTC), through Prefect at {where}. Stop with Ctrl-C.")
        serve_deployments(deployment, limit=1, print_starting_message=False)  # type: ignore[arg-type]


def _deployment_name(project: Project) -> str:
    """A server keeps one deployment of a name, and many projects' folders are called `ledger`."""
    folder = re.sub(r"[^\w-]", "-", project.root.name)
    return f"{folder}-{uuid.uuid5(uuid.NAMESPACE_URL, platform.node() + project.root.as_uri()).hex[:8]}"


def _run_dvc(project: Project) -> tuple[str | None, list[str]]:
    """Why it failed, if it did, and what it printed."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT__")}
    # The stages call `arcledger`, which is installed beside this interpreter.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment |= {"PATH": path, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8", "DVC_NO_ANALYTICS": "1"}
    with subprocess.Popen(
        [*DVC, "repro"],
        cwd=project.root,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as dvc:
        output = _Output(dvc.stdout or ())
        output.read_to_next_stage()
        while output.stage:
            with suppress(LedgerError):
                follow_stage(output.stage, output.read_to_next_stage)
    errors = (line.removeprefix("arcledger: ") for line in output.lines if line.startswith(_ERRORS))
    return next(errors, f"`dvc repro` ended with status {dvc.returncode}") if dvc.returncode else None, output.lines


class _Output:
    """Passes on what DVC prints, to the terminal and to the log of the flow or task that is running."""

    def __init__(self, stream: Iterable[str]) -> None:
        self._unread = filter(None, map(str.rstrip, stream))
        self.lines: list[str] = []
        self.stage: str | None = None  # The one that has just begun.

    def read_to_next_stage(self) -> list[str]:
        log, start, self.stage = get_run_logger(), len(self.lines), None
        for line in self._unread:
            print(line, flush=True)
            self.lines.append(line)
            if begun := _STAGE_BEGINS.fullmatch(line):
                self.stage = begun[1]
                break
            log.log(logging.ERROR if line.startswith((_NOT_PULLED, *_ERRORS)) else logging.INFO, "%s", line)
        return self.lines[start:]


def _history(project: Project) -> list[StoredFile]:
    with suppress(LedgerError):  # `dvc repro` says what is wrong with the store.
        return Store(project).files
    return []


def _rejected_sections(project: Project, pulled: list[StoredFile]) -> str:
    """The errors of earlier runs stand apart, or they would bury the new ones."""
    places = {(entry.source, entry.path) for entry in pulled}
    new, earlier = list[str](), list[str]()
    with reading_built(project) as tables:
        query = "SELECT source, path, line, code, message FROM findings WHERE severity = 'error' ORDER BY ALL"
        for source, path, line, code, message in tables.execute(query).fetchall():
            where = f"{source}/{path}" + (f":{line}" if line is not None else "")
            (new if (source, path) in places else earlier).append(f"{where} {code}: {message}")
    return section("Errors in the files pulled", new) + (section("Errors in earlier files", earlier) if earlier else "")
