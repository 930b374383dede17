import signal
import subprocess
import sys

import pytest

COMMAND = """
import signal, time
from arcledger import cli

class Finalized:
    def __del__(self):
        {finalizer}

def run_command(_):
    try:
        Finalized()
        time.sleep({seconds})
        print("went on")
    finally:
        print("cleaned up")

signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background inherits SIG_IGN.
cli.run_command = run_command
cli.main()
"""


def run(finalizer, seconds):
    code = COMMAND.format(finalizer=finalizer, seconds=seconds)
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, -signal.SIGINT)])
def test_a_signal_that_lands_in_a_finalizer_still_ends_the_command_in_order(number, status):
    ended = run(f"signal.raise_signal({number:d})", seconds=30)
    assert (ended.returncode, ended.stdout) == (status, "cleaned up\n")
    assert "Exception ignored" not in ended.stderr


def test_another_error_in_a_finalizer_is_shown_and_stops_nothing():
    ended = run("1 / 0", seconds=0)
    assert (ended.returncode, ended.stdout) == (0, "went on\ncleaned up\n")
    assert "ZeroDivisionError" in ended.stderr
