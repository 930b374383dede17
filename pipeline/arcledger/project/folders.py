"""Where a project keeps its files."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from locket import lock_file

from arcledger.project.params import Params, read_params
from arcledger.project.programs import ask_git
from arcledger.runtime.errors import UsageError

SUBFOLDER = "ledger"  # Where a project goes when its files' names are taken.
OUTPUTS = (
    "metrics.json",
    *(f"data/{name}" for name in ("raw", "code.sha256", "params", "validated", "tables", "arc.duckdb", "report")),
)
CLUTTER = (".DS_Store", "Thumbs.db", "desktop.ini")  # What a file manager leaves in a folder that it shows.

_EXPERIMENTS = (".dvc", "tmp", "exps")
_locked: ContextVar[Path | None] = ContextVar("locked", default=None)


def is_project(folder: Path) -> bool:
    """Another pipeline's `dvc.yaml` does not count."""
    try:
        return (folder / "params.yaml").is_file() and b"arcledger stage" in (folder / "dvc.yaml").read_bytes()
    except OSError:
        return False


@dataclass(frozen=True)
class Project:
    root: Path

    @classmethod
    def find(cls, start: Path) -> "Project":
        """The project that holds `start`, or the one in `ledger/` of the repository that does."""
        folder = start.resolve()
        for above in (folder, *folder.parents):
            if is_project(above):
                return cls(above)
            if (above == folder or _is_in_repository(above)) and is_project(above / SUBFOLDER):
                return cls(above / SUBFOLDER)
        raise UsageError(f"{folder} is in no ledger. Name some recordings, or run `arcledger init DIR`.")

    @cached_property
    def params(self) -> Params:
        return read_params(self.root / "params.yaml")

    @property
    def folders_to_repository(self) -> list[Path]:
        """The root, then each folder above it as far as the top of its git repository."""
        folders = [self.root]
        while not (folders[-1] / ".git").exists() and _is_in_repository(folders[-1]):
            folders.append(folders[-1].parent)
        return folders

    @property
    def name_in_repository(self) -> str:
        """Tells apart the projects of one repository, wherever that is moved."""
        place = self.root.relative_to(self.folders_to_repository[-1])
        return hashlib.sha256(os.fsencode(place.as_posix())).hexdigest()[:8]

    @property
    def dvc_root(self) -> Path:
        return next((folder for folder in self.folders_to_repository if (folder / ".dvc").is_dir()), self.root)

    @cached_property
    def workspace(self) -> "Project | None":
        """The user's own project, if this is the copy in which `dvc exp run --temp` or `--queue` runs."""
        for above in self.root.parents:
            if above.parts[-3:] == _EXPERIMENTS:
                top = Project(above.parents[2]).folders_to_repository[-1]
                return Project(top / self.root.relative_to(self.folders_to_repository[-1]))
        return None

    def own_sql(self, kind: str) -> dict[str, Path]:
        """The team's `tables` or `checks`, by name."""
        if (folder := getattr(self.params.extend, kind)) is None:
            return {}
        if not (self.root / folder).is_dir():
            raise UsageError(f"params.yaml names {folder} under `extend.{kind}`, and it is no folder.")
        return {file.stem: file for file in sorted((self.root / folder).glob("[!.]*.sql"))}

    @property
    def own_folders(self) -> list[Path]:
        """Those whose files the team's SQL may read. One that holds the whole project would hold its outputs too."""
        folders = (
            (self.root / name).resolve() for name in (self.params.extend.tables, self.params.extend.checks) if name
        )
        return [folder for folder in folders if not self.data("raw").resolve().is_relative_to(folder)]

    def data(self, name: str) -> Path:
        return self.root / "data" / name

    def state(self, name: str) -> Path:
        """A path for what only saves this clone time, and can be deleted."""
        return self._state_folder / name

    def memory(self, name: str) -> Path:
        """A path for what this clone must remember as long as it exists. That is in git's own folder."""
        folder = self._git_folder
        return folder / "arcledger" / name if folder else self.state(name)

    @cached_property
    def _git_folder(self) -> Path | None:
        found = _is_in_repository(self.root) and ask_git(self.root, "rev-parse", "--absolute-git-dir")
        return Path(os.fsdecode(found.rstrip(b"\n"))) if found else None

    @cached_property
    def _state_folder(self) -> Path:
        folder = self.root / ".arcledger"
        # It ignores itself, so that the user's .gitignore need not change. A read-only project can still be read.
        with suppress(OSError):
            folder.mkdir(exist_ok=True)
            if not (ignore := folder / ".gitignore").exists() or not ignore.stat().st_size:
                ignore.write_text("*\n")
        return folder

    @property
    def scratch(self) -> Path:
        return self.state("tmp")

    def clear_scratch(self) -> None:
        """Drops what a killed stage left behind."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Waits for any other writer, such as a stage that outlived its `dvc`. Blocks may be nested."""
        if _locked.get() == self.root:
            yield
            return
        with lock_file(self.state("stage.lock")), ExitStack() as stack:
            stack.callback(_locked.reset, _locked.set(self.root))
            self.clear_scratch()
            yield
            self.clear_scratch()


def _is_in_repository(folder: Path) -> bool:
    return any((above / ".git").exists() for above in (folder, *folder.parents))
