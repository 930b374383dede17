"""Ending in order when told to stop, which also stops the workers and Prefect's temporary server."""

import os
import signal
import sys
import threading

_RESEND_SECONDS = 0.1
_was_terminated = threading.Event()


class _Terminated(SystemExit):
    def __init__(self) -> None:
        super().__init__(128 + signal.SIGTERM)


_SIGNALS: dict[type[BaseException], int] = {_Terminated: signal.SIGTERM, KeyboardInterrupt: signal.SIGINT}


def stop_on_signals() -> None:
    signal.signal(signal.SIGTERM, _terminate)
    sys.unraisablehook = _resend_lost_signal


def exit_if_stopped_in_a_query(error: Exception) -> None:
    """DuckDB drops what a signal raises, and raises an error of its own."""
    if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
        sys.exit(128 + (signal.SIGTERM if _was_terminated.is_set() else signal.SIGINT))


def _terminate(*_: object) -> None:
    _was_terminated.set()
    raise _Terminated


def _resend_lost_signal(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops what is raised in a finalizer, so a signal that lands in one would leave the command running."""
    if number := _SIGNALS.get(lost.exc_type):
        # Sent at once, it would land in this hook, and be dropped too.
        threading.Timer(_RESEND_SECONDS, os.kill, (os.getpid(), number)).start()
    else:
        sys.__unraisablehook__(lost)
