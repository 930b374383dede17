"""Prefect's settings, which must be in place before it is imported."""

import os
import shutil
from pathlib import Path

from arcledger.project.folders import Project
from arcledger.runtime.errors import LedgerError

_SERVER_BYTES = 8 * 2**20
_DEFAULTS = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ALLOW_EPHEMERAL_MODE": "true",
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "180",
    # Prefect logs each failed try with a traceback. The stages report failures themselves.
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_ROOT_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
    "PREFECT_SERVER_LOGGING_LEVEL": "CRITICAL",
}


def configure_prefect(project: Project) -> None:
    """Call before importing Prefect. A user's own settings and server win over these defaults."""
    home = project.state("prefect")
    home.mkdir(parents=True, exist_ok=True)
    profiles = Path.home() / ".prefect" / "profiles.toml"
    own = {"PREFECT_PROFILES_PATH": str(profiles)} if profiles.exists() and "PREFECT_HOME" not in os.environ else {}
    for name, value in {**_DEFAULTS, **own, "PREFECT_HOME": str(home)}.items():
        os.environ.setdefault(name, value)


def start_prefect(project: Project) -> None:
    """Configures Prefect and reaches its server. A temporary one stops when this process exits."""
    starting = project.state("prefect") / "starting"
    if starting.exists():
        shutil.rmtree(starting.parent)  # A kill or a full disk during a start can leave half a database.
    configure_prefect(project)
    from prefect.settings import PREFECT_API_URL

    if not PREFECT_API_URL.value():
        # A server that cannot write its database dies silently, and Prefect would wait minutes for it.
        if shutil.disk_usage(starting.parent).free < _SERVER_BYTES:
            raise LedgerError(f"the disk of {project.root} is full. Free some space and run `dvc repro` again.")
        starting.touch()
    _reach_server()
    starting.unlink(missing_ok=True)


def _reach_server() -> None:
    from prefect import get_client

    try:
        with get_client(sync_client=True) as client:
            failure = client.api_healthcheck()
    except Exception as error:
        failure = error
    if failure:
        raise LedgerError(
            f"Prefect's server did not answer ({failure}). Start the one that PREFECT_API_URL names, or unset it "
            "for a temporary one, which needs some free disk space."
        )
