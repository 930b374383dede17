"""What every benchmark is given. Each builds its input in an empty folder and yields lines of figures."""

import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.inputs import Sample, samples_in
from benchmarks.measure import Command

ROUNDS = 5


@dataclass
class Setting:
    recordings: Path
    environments: Path
    duck_logs: Path | None
    script: Path
    scale: float
    grows_tenfold: bool

    @cached_property
    def framed(self) -> list[Sample]:
        return samples_in(self.recordings, self.environments, framed=True)

    @cached_property
    def frameless(self) -> list[Sample]:
        return samples_in(self.recordings, self.environments, framed=False)

    def ours(self, command: str, *arguments: str | Path) -> Command:
        return "arcledger", command, *arguments, "--environments", self.environments


def peer(name: str, *arguments: Path) -> Command:
    return sys.executable, Path(__file__).with_name(f"peer_{name}.py"), *arguments


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
