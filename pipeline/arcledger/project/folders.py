"""Where a project keeps its files."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from arcledger.project.params import Params, read_params
from arcledger.runtime.errors import UsageError


@dataclass(frozen=True)
class Project:
    root: Path

    @classmethod
    def find(cls, start: Path) -> "Project":
        """The project that holds `start`."""
        folder = start.resolve()
        for root in (folder, *folder.parents):
            if (root / "params.yaml").is_file() and (root / "dvc.yaml").is_file():
                return cls(root)
        raise UsageError(f"{folder} is in no arcledger project. Name some recordings, or run `arcledger init DIR`.")

    @cached_property
    def params(self) -> Params:
        return read_params(self.root / "params.yaml")

    def data(self, name: str) -> Path:
        return self.root / "data" / name

    def state(self, name: str) -> Path:
        """A path for what only saves time, and can be deleted."""
        return self.root / ".arcledger" / name

    @property
    def scratch(self) -> Path:
        return self.state("tmp")

    def clear_scratch(self) -> None:
        """Drops what a killed stage left behind."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(parents=True, exist_ok=True)
