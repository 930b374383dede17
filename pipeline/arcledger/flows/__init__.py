"""Prefect: thin flows and tasks over `sources` and `store`, and the schedule."""

import logging
import os

from arcledger.runtime.errors import LedgerError

# Prefect reads these when it is imported, which any module here may do. A user's own values win.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")


def _without_needless_traceback(record: logging.LogRecord) -> bool:
    """Our own errors say what is wrong, and in Prefect's UI a traceback would bury that."""
    if record.exc_info and isinstance(record.exc_info[1], LedgerError):
        record.exc_info = None
    return True


logging.getLogger("prefect.flow_runs").addFilter(_without_needless_traceback)
logging.getLogger("prefect.task_runs").addFilter(_without_needless_traceback)
