"""Reaching a Prefect server: the user's, or one of our own on loopback."""

import os
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from arcledger.flows.prefect_setup import configure_prefect, users_server
from arcledger.project.folders import Project
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import say

type Server = Callable[[], AbstractContextManager[str]]  # Waits until it answers, and gives its address.

READY = "ready on port "
_SETTINGS = {
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}
_OWN_API = {"PREFECT_UI_API_URL": "/api"}
_DATABASE_ERROR = re.compile(r"sqlite3\.|alembic\.")
_DISK_ERROR = re.compile(r"disk is full|disk I/O error|unable to open|readonly|is locked")
_LAST_ERROR = re.compile(r"^[\w.]+(?:Error|Exception): .*", re.MULTILINE)


@contextmanager
def prefect_server(project: Project, port: int | None = None) -> Iterator[Server]:
    """Starts our own server, unless the user has one. With a port, ours also schedules.

    Prefect may be imported from here on. That takes seconds, as the server's start does, so nothing waits for it yet.
    """
    configure_prefect(project)
    if url := users_server(project):
        yield lambda: nullcontext(url)
        return
    child = _Child(project, port)
    try:
        child.launch()
        yield child.ready
    finally:
        child.stop()


class _Child:
    def __init__(self, project: Project, port: int | None) -> None:
        self._port = port
        self._home = Path(os.environ["PREFECT_HOME"]).expanduser()
        self._is_own_home = self._home == project.state("prefect")
        self._process: subprocess.Popen[str] | None = None

    def launch(self) -> None:
        kind = "temporary" if self._port is None else "lasting"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "arcledger.flows.server_process", str(self._port or 0), kind],
            env={**_SETTINGS, "PREFECT_UI_STATIC_DIRECTORY": str(self._home / "ui"), **os.environ, **_OWN_API},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,  # After Ctrl-C it must still take the news that the run was stopped.
        )

    def _wait_until_ready(self, *, may_retry: bool = True) -> str:
        assert self._process and self._process.stdout
        output = ""
        for line in self._process.stdout:
            if line.startswith(READY):
                return f"http://127.0.0.1:{line.split()[-1]}/api"
            output += line
        self.stop()
        # A kill during the first start leaves half of the tables.
        if may_retry and self._is_own_home and _DATABASE_ERROR.search(output) and not _DISK_ERROR.search(output):
            self._set_database_aside()
            self.launch()
            return self._wait_until_ready(may_retry=False)
        reason = (_LAST_ERROR.findall(output) or ["it was killed"])[-1]
        is_port_taken = self._port is not None and "bind on address" in reason
        fix = "Choose another with --port" if is_port_taken else f"It needs to write in {self._home}"
        where = "" if self._port is None else f" on port {self._port}"
        raise LedgerError(f"Prefect's server did not start{where} ({reason}). {fix}.")

    @contextmanager
    def ready(self) -> Iterator[str]:
        """Ends this process if the server dies. Prefect's client would retry for minutes, and the store survives."""
        url = self._wait_until_ready()
        process, is_over = self._process, threading.Event()
        assert process

        def watch() -> None:
            process.wait()
            if not is_over.is_set():
                say("arcledger: Prefect's server stopped unexpectedly. What was pulled is kept, so run this again.")
                os._exit(1)

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield url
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
