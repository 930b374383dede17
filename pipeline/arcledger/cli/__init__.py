"""The `arcledger` command. Each subcommand is a thin shell around the library."""

import atexit
import gc
import io
import os
import sys

from arcledger.cli.app import app_for
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.stopping import exit_if_stopped_in_a_query, stop_on_signals
from arcledger.runtime.terminal import say


class _Unneeded:
    """Hides libraries that pandera and DuckDB load if they can, and that no command uses. That saves a second."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in {"hypothesis", "pandas"}:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def main() -> None:
    sys.meta_path.insert(0, _Unneeded())
    # The libraries' objects live to the end. Searching them for cycles, also on the way out, is wasted time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows is cp1252, which lacks most of Unicode. Files of results are read as UTF-8.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    os.environ.setdefault("DVC_NO_ANALYTICS", "1")
    stop_on_signals()
    run_command(sys.argv[1:])


def run_command(arguments: list[str]) -> None:
    """Always ends in `SystemExit`."""
    try:
        app_for(next(iter(arguments), None))(arguments, prog_name="arcledger")
    except Exception as error:
        exit_if_stopped_in_a_query(error)
        if "thrift: transport error" in str(error):  # All that polars says if the write of a page's header fails.
            sys.exit("arcledger: a Parquet file could not be written. The disk is full, or the file is too large.")
        if not isinstance(error, LedgerError | OSError) and not _is_storage_failure(error):
            raise
        say(f"arcledger: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)


def _is_storage_failure(error: Exception) -> bool:
    """DuckDB and polars have classes of their own for a full disk. They are known by name to avoid importing them."""
    return type(error).__name__ in {"IOException", "OutOfMemoryException"} or "(os error" in str(error)
