"""Prefect: thin flows and tasks over `sources` and `store`, and the schedule."""

import os

# Prefect reads these when it is imported, which any module here may do. A user's own values win.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
