"""Timing a whole process and all that it starts."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

type Command = tuple[str | Path, ...]

_SAMPLE_SECONDS = 0.1


@dataclass
class Measure:
    wall: float
    cpu: float
    peak_bytes: int  # The largest sum of the resident memory of all its processes.
    output: str

    def __str__(self) -> str:
        return f"{self.wall:.1f} s, {self.cpu:.1f} s of CPU, {self.peak_bytes / 1e6:.0f} MB"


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


def middle(runs: Sequence[Measure]) -> Measure:
    return sorted(runs, key=lambda run: run.wall)[len(runs) // 2]


def alternate(rounds: int, *commands: Command) -> list[list[Measure]]:
    """The runs of each command. They take turns, in either order, so that a busy moment hits them alike."""
    runs: dict[Command, list[Measure]] = {command: [] for command in commands}
    for number in range(rounds):
        for command in reversed(commands) if number % 2 else commands:
            runs[command].append(measure(*command))
    return list(runs.values())


def spread(walls: Iterable[float], yardsticks: Iterable[float]) -> str:
    """Each time is set against the one that was taken beside it, because a shared machine's speed drifts."""
    ratios = [wall / yardstick for wall, yardstick in zip(walls, yardsticks, strict=True)]
    return f"{median(ratios):.2f} times ({min(ratios):.2f} to {max(ratios):.2f})"


def walls_of(runs: Iterable[Measure]) -> list[float]:
    return [run.wall for run in runs]
