"""A project's outputs as DVC sees them, which is without what `.dvcignore` names."""

from contextlib import suppress
from pathlib import Path

from dvc.fs import localfs
from dvc.ignore import DvcIgnoreFilter
from dvc_data.hashfile.build import build
from dvc_data.hashfile.db import HashFileDB

from arcledger.project.folders import Project


class DvcView:
    def __init__(self, project: Project, scratch: Path) -> None:
        self._ignore = DvcIgnoreFilter(localfs, str(project.dvc_root))
        # Unlike the repository's own, this database remembers no file's times, so every content is read.
        self._objects = HashFileDB(localfs, str(scratch))

    def files_in(self, folder: Path) -> list[Path]:
        return sorted(filter(Path.exists, map(Path, self._ignore.find(localfs, str(folder)))))

    def hash_of(self, path: Path) -> str | None:
        """As `dvc.lock` would record it."""
        with suppress(FileNotFoundError):  # Also for a link into DVC's cache that has lost its file.
            *_, built = build(self._objects, str(path), localfs, "md5", ignore=self._ignore, dry_run=True)
            return str(built.hash_info.value)
        return None
