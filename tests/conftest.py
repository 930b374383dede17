import compileall
import gc
import os
import socket
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from unittest import mock

import httpx
import pytest
from hypothesis import HealthCheck, settings
from jinja2 import FileSystemBytecodeCache

from arcledger.formats.inputs import decompressed
from arcledger.report import site
from arcledger.runtime import database
from arcledger.stats import intervals
from benchmarks.inputs import Sample
from projects import QuickProject
from support import GAMES, ROOT, SHARED, cli, record, winning

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")

# The developer's own settings must neither steer the tests nor send them to the network.
for name in list(os.environ):
    if name.startswith(("PREFECT_", "ARC_")) or name in {"OPERATION_MODE", "ONLY_RESET_LEVELS", "ENVIRONMENTS_DIR"}:
        del os.environ[name]
os.environ |= {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "PREFECT_PROFILES_PATH": os.devnull,
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "arcledger tests"),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "tests@example.invalid"),
}


def pytest_sessionstart(session):
    """Where Python is told to write no bytecode, each process that a test starts would compile the source again."""
    for package in ("pipeline", "schemas"):
        compileall.compile_dir(ROOT / package, quiet=1)


def pytest_collection_finish(session):
    """As the command line does: the libraries' objects are not worth searching for cycles."""
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.fixture(scope="module", autouse=True)
def _one_thread_for_duckdb(request):
    """Each core has a test of its own. A module about the order of rows or about size sets `USES_THREADS`."""
    with mock.patch.object(database, "_MOST_THREADS", 4 if hasattr(request.module, "USES_THREADS") else 1):
        yield


@pytest.fixture(scope="session", autouse=True)
def _templates_compiled_once(tmp_path_factory):
    compiled = FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))
    with mock.patch.object(site, "Environment", partial(site.Environment, bytecode_cache=compiled)):
        yield


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the published sample data is not beside the project, in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def free_port():
    def pick():
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            return probe.getsockname()[1]

    return pick


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory, free_port):
    """A real server of the user's own, which also spares most tests the start of a temporary one."""
    home, port = tmp_path_factory.mktemp("prefect"), free_port()
    command = ["prefect", "server", "start", "--host", "127.0.0.1", "--port", str(port), "--no-ui"]
    url = f"http://127.0.0.1:{port}/api"
    with subprocess.Popen(command, env=os.environ | {"PREFECT_HOME": str(home)}, stdout=subprocess.DEVNULL) as server:
        for _ in range(600):
            try:
                httpx.get(f"{url}/health").raise_for_status()
                break
            except httpx.HTTPError:
                time.sleep(0.3)
        yield url, home
        server.terminate()


@pytest.fixture
def new_project(tmp_path, request):
    """Without `on_server`, the first pull is done in this process, which spares Prefect's start."""

    def make(*recordings, environments=GAMES, humans=None, name="project", on_server=False, pulls=True, **params):
        options = [part for path in recordings for part in ("--recordings", path)]
        for option, path in (("--environments", environments), ("--humans", humans)):
            options += [option, path] if path else []
        cli("init", tmp_path / name, *options)
        project = QuickProject(tmp_path / name)
        project.set(**params)
        if on_server:
            project.env = {"PREFECT_API_URL": request.getfixturevalue("prefect_server")[0]}
        elif pulls:
            project.pull()
        return project

    return make


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    (file,), _ = record(tmp_path_factory.mktemp("sample"), winning())
    with decompressed(file) as stream:
        return Sample(file.name[:13], file.stem[14:], stream.read())


@pytest.fixture
def few_deals(monkeypatch):
    """A simulation tests thousands of pairs. A tenth of the deals only blurs each interval's ends."""
    monkeypatch.setattr(intervals, "permutation_interval", partial(intervals.permutation_interval, deals=999))
    yield
    intervals._interval.cache_clear()
