"""The process that runs games. It loads the engine once and forks for each play, so that no play affects the next.

For each line on standard input it plays `play` in its working folder, leaves `outcome` there, and prints the
play's exit code.
"""

import os
import resource
import sys
from pathlib import Path
from traceback import extract_tb

import msgspec

from arcledger.replay.engine import play_through
from arcledger.replay.loaded_game import SOURCE_NAME
from arcledger.replay.messages import Outcome, Replay
from arcledger.replay.search import shorten
from arcledger.replay.trial import try_out

MEMORY_BYTES = 2 * 2**30


def _play() -> None:
    silence = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(silence, stream)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":  # macOS refuses this limit.
        _, ceiling = resource.getrlimit(resource.RLIMIT_AS)
        most = MEMORY_BYTES if ceiling == resource.RLIM_INFINITY else min(MEMORY_BYTES, ceiling)
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
    target = Path("outcome").resolve()
    play = msgspec.msgpack.decode(Path("play").read_bytes(), type=Replay)
    outcome = Outcome()
    try:
        (try_out if play.trial_moves else shorten if play.search else play_through)(play, outcome)
    except BaseException as error:  # A game can raise anything, even SystemExit.
        lines = [each.lineno for each in extract_tb(error.__traceback__) if each.filename == SOURCE_NAME]
        place = f" on line {lines[-1]} of its source" if lines else ""
        outcome.failure = f"the game raised {type(error).__name__}{place}: {str(error)[:200]!a}"
    target.write_bytes(msgspec.msgpack.encode(outcome))


def main() -> None:
    for _ in sys.stdin:
        if (pid := os.fork()) == 0:
            try:
                _play()
            finally:
                os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)


if __name__ == "__main__":
    main()
