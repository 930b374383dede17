"""Making Prefect use a server."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from prefect import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_URL, temporary_settings

from arcledger.flows.prefect_server import Server
from arcledger.runtime.errors import LedgerError


@contextmanager
def using(server: Server) -> Iterator[str]:
    """Gives its address."""
    try:
        with server() as url, temporary_settings({PREFECT_API_URL: url}):
            with get_client(sync_client=True) as client:
                if failure := client.api_healthcheck():
                    raise httpx.HTTPError(str(failure))
            try:
                yield url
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
