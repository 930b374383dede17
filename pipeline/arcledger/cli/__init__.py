"""The `arcledger` command. Each subcommand is a thin shell, and imports the library only when it runs."""

import gc
import os
import signal
import sys

from arcledger.errors import LedgerError, UsageError
from arcledger.terminal import say


def main() -> None:
    # Importing the libraries makes many objects and no garbage. Collecting them costs a tenth of a short command.
    gc.set_threshold(200_000)
    # pandera loads hypothesis if it is installed, for a feature that is not used here. That takes a third of a second.
    sys.modules.setdefault("hypothesis", None)  # type: ignore[arg-type]
    os.environ.setdefault("DVC_NO_ANALYTICS", "1")
    # An orderly exit stops the workers and Prefect's temporary server.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    from arcledger.cli.app import app

    try:
        app()
    except Exception as error:
        if not isinstance(error, LedgerError | OSError) and not _is_storage_failure(error):
            raise
        say(f"arcledger: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        gc.freeze()  # Spares the interpreter a last collection over everything that was imported.


def _is_storage_failure(error: Exception) -> bool:
    """DuckDB and polars have classes of their own for a full disk. They are known by name to avoid importing them."""
    return type(error).__name__ in {"IOException", "OutOfMemoryException"} or "(os error" in str(error)
