"""Serving `dvc repro` on a Prefect schedule."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from prefect import flow
from prefect import serve as serve_deployments
from prefect.settings import PREFECT_API_URL, temporary_settings
from prefect.types.entrypoint import EntrypointType

from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.terminal import say

_START_SECONDS = 180


@flow(name="arcledger")
def repro(root: str) -> None:
    # The stages call `arcledger`, which is installed beside this interpreter.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT__")}
    subprocess.run([sys.executable, "-m", "dvc", "repro"], cwd=root, env={**environment, "PATH": path}, check=True)


def serve(root: Path, cron: str, port: int) -> None:
    """Runs until it is stopped."""
    try:
        deployment = repro.to_deployment(
            root.name, cron=cron, parameters={"root": str(root)}, entrypoint_type=EntrypointType.MODULE_PATH
        )
    except ValueError as error:
        raise UsageError(f'{cron!r} is not a cron schedule. Nightly at 03:00 UTC is "0 3 * * *".') from error
    with _server(port) as url, temporary_settings({PREFECT_API_URL: url}):
        say(f"Running `dvc repro` in {root} at {cron} (UTC), through Prefect at {url}. Stop with Ctrl-C.")
        serve_deployments(deployment, limit=1, print_starting_message=False)  # type: ignore[arg-type]


@contextmanager
def _server(port: int) -> Iterator[str]:
    """The user's server, or one on loopback for as long as the block lasts. A temporary server cannot schedule."""
    if own := PREFECT_API_URL.value():
        yield own
        return
    url = f"http://127.0.0.1:{port}/api"
    command = [sys.executable, "-m", "prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _answers(url):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise LedgerError(f"Prefect's server did not start on port {port}. Choose another with --port.")
                time.sleep(0.5)
            yield url
        finally:
            server.terminate()


def _answers(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health").is_success
    return False
