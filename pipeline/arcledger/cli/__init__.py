"""The `arcledger` command. Each subcommand is a thin shell, and imports the library only when it runs."""

import gc
import io
import os
import signal
import sys
from typing import get_args

from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.terminal import say
from arcledger.stages import Stage, run_stage


class _Unneeded:
    """Hides libraries that pandera and DuckDB load if they can, and that no command uses. That saves a second."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in {"hypothesis", "pandas"}:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def main() -> None:
    # Importing the libraries makes many objects and no garbage. Collecting them costs a tenth of a short command.
    # The same holds for a stage's millions of objects, which live until it ends.
    gc.set_threshold(5_000_000 if sys.argv[1:2] == ["stage"] else 1_000_000)
    sys.meta_path.insert(0, _Unneeded())
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows is cp1252, which lacks most of Unicode. Files of results are read as UTF-8.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    os.environ.setdefault("DVC_NO_ANALYTICS", "1")
    # An orderly exit stops the workers and Prefect's temporary server.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        run_command(sys.argv[1:])
    finally:
        gc.freeze()  # Spares the interpreter a last collection over everything that was imported.


def run_command(arguments: list[str]) -> None:
    """Always ends in `SystemExit`."""
    try:
        # `dvc repro` starts four stages, and setting up the parser would add a fifth of a second to each.
        if arguments in (["stage", name] for name in get_args(Stage)):
            run_stage(arguments[1])
            sys.exit()
        from arcledger.cli.app import app

        app(arguments, prog_name="arcledger")
    except Exception as error:
        if not isinstance(error, LedgerError | OSError) and not _is_storage_failure(error):
            raise
        say(f"arcledger: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)


def _is_storage_failure(error: Exception) -> bool:
    """DuckDB and polars have classes of their own for a full disk. They are known by name to avoid importing them."""
    return type(error).__name__ in {"IOException", "OutOfMemoryException"} or "(os error" in str(error)
