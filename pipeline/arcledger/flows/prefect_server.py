"""Reaching a Prefect server: the user's, or one of our own on loopback."""

import os
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arcledger.flows import server_process
from arcledger.flows.prefect_setup import configure_prefect, users_server
from arcledger.project.folders import Project
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import say

_SETTINGS = {
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}
_DATABASE_ERROR = re.compile(r"sqlite3\.|alembic\.")
_DISK_ERROR = re.compile(r"disk is full|disk I/O error|unable to open|readonly|is locked")
_LAST_ERROR = re.compile(r"^[\w.]+(?:Error|Exception): .*", re.MULTILINE)


@contextmanager
def prefect_server(project: Project, port: int | None = None) -> Iterator[str]:
    """Makes Prefect use a server within the block, and gives its address. With a port, ours also schedules."""
    configure_prefect(project)
    if url := users_server(project):
        with _using(url):
            yield url
        return
    child = _Child(project, port)
    try:
        child.launch()
        import prefect.flows  # noqa: F401 - It takes seconds, and the server needs them too.

        url = child.wait_until_ready()
        with child.watched(), _using(url):
            yield url
    finally:
        child.stop()


@contextmanager
def _using(url: str) -> Iterator[None]:
    import httpx
    from prefect import get_client
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import PREFECT_API_URL, temporary_settings

    try:
        with temporary_settings({PREFECT_API_URL: url}):
            with get_client(sync_client=True) as client:
                if failure := client.api_healthcheck():
                    raise httpx.HTTPError(str(failure))
            try:
                yield
            finally:
                # Logs and task runs are sent in the background, and the server may be about to stop.
                for worker in (APILogWorker, EventsWorker):
                    worker.drain_all(timeout=10)
    except httpx.HTTPError as error:
        reason = str(error).partition("\n")[0]
        raise LedgerError(
            f"Prefect's server did not answer as it should ({reason}). "
            "If PREFECT_API_URL names one, start it, or unset that to get a temporary one."
        ) from error


class _Child:
    def __init__(self, project: Project, port: int | None) -> None:
        self._port = port
        self._home = Path(os.environ["PREFECT_HOME"]).expanduser()
        self._is_own_home = self._home == project.state("prefect")
        self._process: subprocess.Popen[str] | None = None

    def launch(self) -> None:
        kind = "temporary" if self._port is None else "lasting"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", server_process.__name__, str(self._port or 0), kind],
            env={**_SETTINGS, "PREFECT_UI_STATIC_DIRECTORY": str(self._home / "ui"), **os.environ},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,  # After Ctrl-C it must still take the news that the run was stopped.
        )

    def wait_until_ready(self, *, may_retry: bool = True) -> str:
        assert self._process and self._process.stdout
        output = ""
        for line in self._process.stdout:
            if line.startswith(server_process.READY):
                return f"http://127.0.0.1:{line.split()[-1]}/api"
            output += line
        self.stop()
        # A kill during the first start leaves half of the tables.
        if may_retry and self._is_own_home and _DATABASE_ERROR.search(output) and not _DISK_ERROR.search(output):
            self._set_database_aside()
            self.launch()
            return self.wait_until_ready(may_retry=False)
        reason = (_LAST_ERROR.findall(output) or ["it was killed"])[-1]
        is_port_taken = self._port is not None and "bind on address" in reason
        fix = "Choose another with --port" if is_port_taken else f"It needs to write in {self._home}"
        where = "" if self._port is None else f" on port {self._port}"
        raise LedgerError(f"Prefect's server did not start{where} ({reason}). {fix}.")

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Ends this process if the server dies. Prefect's client would retry for minutes, and the store survives."""
        process, is_over = self._process, threading.Event()
        assert process

        def watch() -> None:
            process.wait()
            if not is_over.is_set():
                say("arcledger: Prefect's server stopped unexpectedly. What was pulled is kept, so run this again.")
                os._exit(1)

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            is_over.set()

    def stop(self) -> None:
        if self._process:
            with self._process:  # Closes its input, and waits.
                self._process = None

    def _set_database_aside(self) -> None:
        for file in self._home.glob("prefect.db*"):
            file.replace(file.with_name(f"damaged-{file.name}"))
        say(f"Prefect's record of earlier runs was damaged. It is now {self._home / 'damaged-prefect.db'}.")
