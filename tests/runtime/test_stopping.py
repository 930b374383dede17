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


QUERY = """
import os, signal, threading, duckdb
from arcledger import cli

def query(*_, **__):
    threading.Timer(0.5, os.kill, (os.getpid(), {number:d})).start()
    # With more threads, DuckDB lets a worker finish its part, and this query is one part.
    alone = duckdb.connect(config=dict(threads=1))
    alone.sql("SELECT count(*) FROM range(1e13::BIGINT) WHERE range % 7 = 1").fetchall()

signal.signal(signal.SIGINT, signal.default_int_handler)
cli.app_for = lambda _: query
cli.main()
"""


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_a_signal_that_lands_in_a_query_ends_the_command_without_a_traceback(number, status):
    command = [sys.executable, "-c", QUERY.format(number=number)]
    ended = subprocess.run(command, capture_output=True, text=True, check=False, timeout=60)
    assert (ended.returncode, ended.stderr) == (status, "")
