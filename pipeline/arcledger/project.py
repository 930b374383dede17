"""Where a project keeps its files."""

import hashlib
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import arcledger_schemas
from arcledger.errors import UsageError
from arcledger.params import Params, read_params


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

    def code_cache(self, name: str) -> Path:
        """A cache folder for this version of the code. Those of other versions are dropped."""
        folder = self.state("cache") / code_fingerprint()[:16]
        for other in self.state("cache").glob("*"):
            if other != folder:
                shutil.rmtree(other, ignore_errors=True)
        (folder / name).mkdir(parents=True, exist_ok=True)
        return folder / name


def code_fingerprint() -> str:
    """A hash of the installed code, which is the same for a clone and a wheel."""
    digest = hashlib.sha256()
    for package in (Path(__file__).parent, Path(arcledger_schemas.__file__).parent):
        for file in sorted(package.rglob("*")):
            if file.suffix in {".py", ".sql", ".toml", ".html", ".css", ".js"}:
                digest.update(file.relative_to(package).as_posix().encode() + b"\0" + file.read_bytes())
    return digest.hexdigest()
