"""Timing a whole process and all that it starts."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_SAMPLE_SECONDS = 0.1


@dataclass
class Measure:
    wall: float
    cpu: float
    peak_bytes: int  # The largest sum of the resident memory of all its processes.
    output: str


def measure(*command: str | Path, cwd: Path | None = None) -> Measure:
    peak, done = 0, threading.Event()

    def watch(root: psutil.Process) -> None:
        nonlocal peak
        while not done.wait(_SAMPLE_SECONDS):
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (root, *root.children(recursive=True))))

    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, stdout=log, stderr=log)
        threading.Thread(target=watch, args=(psutil.Process(process.pid),), daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        wall = time.perf_counter() - start
        done.set()
        log.seek(0)
        output = log.read()
    if process.returncode:
        raise SystemExit(f"{command} exited with {process.returncode}:\n{output[-2000:]}")
    return Measure(wall, usage.ru_utime + usage.ru_stime, peak, output)


def alternate(rounds: int, *commands: tuple[str | Path, ...], cwds: tuple[Path, ...] = ()) -> list[Measure]:
    """The median run of each command. They take turns, so that a busy moment hits them alike."""
    places = cwds or (None,) * len(commands)
    runs = [[measure(*each, cwd=cwd) for each, cwd in zip(commands, places, strict=True)] for _ in range(rounds)]
    return [sorted(column, key=lambda run: run.wall)[rounds // 2] for column in zip(*runs, strict=True)]
