"""A project's files as a git commit has them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from arcledger.project.folders import Project
from arcledger.project.lockfile import Lockfile
from arcledger.project.programs import ask_git
from arcledger.runtime.errors import LedgerError, UsageError


class UnavailableError(LedgerError):
    """Neither DVC's cache nor its remote gave a file."""


@dataclass(frozen=True)
class Commit:
    project: Project
    name: str  # As the user knows it.
    sha: str

    @classmethod
    def find(cls, project: Project, name: str) -> "Commit | None":
        """A git revision, or else an experiment's name. One of the current commit comes before its namesakes."""
        sha = ask_git(project.root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        if sha:
            return cls(project, name, sha.decode().strip())
        for base in ("HEAD", None):
            if len(found := [each for each in cls.experiments(project, base) if each.name == name]) > 1:
                raise UsageError(
                    f"several commits have an experiment {name}. Name its hash, from `dvc exp show -A --sha`."
                )
            if found:
                return found[0]
        return None

    @classmethod
    def experiments(cls, project: Project, base: str | None) -> "list[Commit]":
        """Those that `dvc exp` ran on that commit, or on any. It keeps each as `refs/exps/AB/CDEF…/NAME`."""
        sha = (ask_git(project.root, "rev-parse", base) or b"").decode().strip() if base else None
        pattern = "refs/exps/??/*/*" if sha is None else f"refs/exps/{sha[:2]}/{sha[2:]}/*"
        lines = ask_git(project.root, "for-each-ref", "--format=%(refname:lstrip=4) %(objectname)", pattern) or b""
        return [cls(project, *line.split()) for line in lines.decode().splitlines()]

    def read(self, path: str) -> bytes | None:
        """A file that git tracks."""
        return ask_git(self.project.root, "cat-file", "blob", f"{self.sha}:./{path}")

    @cached_property
    def lockfile(self) -> Lockfile:
        return Lockfile.committed(self.project.root, self.sha)

    def fetch(self, targets: Mapping[str, Path]) -> None:
        """Copies files that DVC tracks from its cache, or from its remote if the cache lacks them."""
        with self._tracked() as (files, root):
            for path, target in targets.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                files.get_file(str(root / Path(path).as_posix()), str(target))

    def files_in(self, folder: str) -> set[str]:
        """Their paths below it."""
        with self._tracked() as (files, root):
            return {each.removeprefix(f"{root / folder}/") for each in files.find(str(root / folder))}

    @contextmanager
    def _tracked(self) -> Iterator[tuple[Any, PurePosixPath]]:
        # DVC takes a second to load, and most commands that could name a revision name none.
        from dvc.api import DVCFileSystem  # noqa: PLC0415
        from dvc.repo import Repo  # noqa: PLC0415

        try:
            # Unlike DVCFileSystem(rev=...), this finds a DVC repository in a subfolder, and uses today's remote.
            with Repo(str(self.project.root)) as repo:
                prefix = self.project.root.relative_to(repo.root_dir)
                with repo.switch(self.sha):
                    yield DVCFileSystem(repo=repo), PurePosixPath("/", *prefix.parts)
        except Exception as error:  # Each kind of remote has errors of its own.
            raise UnavailableError(f"{type(error).__name__}: {error}") from error
