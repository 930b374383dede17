"""The report's folder, which is rewritten without harming anything else in it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from arcledger.report.seals import is_intact, is_unsealed_page, sealed
from arcledger.runtime.atomic import DRAFT_PREFIX, replacing
from arcledger.runtime.errors import UsageError
from arcledger.runtime.overwriting import refuse_foreign_file

FRONT_PAGE = "index.html"
_SUBFOLDERS = ("assets", "agents", "games", "runs")


class ReportFolder:
    """`force` lets a file replace one that is not the report's. Such a file is never removed."""

    def __init__(self, root: Path, *, force: bool = False) -> None:
        if root.is_file():
            raise UsageError(f"{root} is a file. --output names the folder to write into.")
        self.root, self._force = root, force
        self._sizes: dict[str, int] = {}
        self._predates_seals = is_unsealed_page(FRONT_PAGE, self.read(FRONT_PAGE) or b"")
        # The front page is written last, which is too late to learn that it may not be.
        self._refuse_foreign(FRONT_PAGE)
        if not force and self._is_used_otherwise():
            raise UsageError(f"{root} is not empty and holds no earlier report. Choose a new folder, or add --force.")

    @property
    def size(self) -> int:
        """The bytes of all that is kept so far."""
        return sum(self._sizes.values())

    def read(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return (self.root / name).read_bytes()
        return None

    def size_if_starts_with(self, name: str, start: bytes) -> int | None:
        # Plain `open`, because this runs for every viewer and pathlib would double its time.
        with suppress(FileNotFoundError), open(f"{self.root}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
            if file.read(len(start)) == start:
                return file.seek(0, os.SEEK_END)
        return None

    def keep_if_starts_with(self, name: str, start: bytes) -> bool:
        """A file that was edited since it was written is not kept."""
        content = self.read(name) or b""
        if is_kept := content.startswith(start) and is_intact(name, content):
            self.keep(name, len(content))
        return is_kept

    def draft(self, name: str, content: bytes) -> int:
        """Writes a file that stays only if it is then kept, and returns its size."""
        content = sealed(name, content)
        if self.read(name) != content:  # An unchanged file is left alone, which spares DVC.
            self._refuse_foreign(name)
            with replacing(self.root / name, self.root / "assets") as draft:
                draft.write_bytes(content)
        return len(content)

    def keep(self, name: str, size: int) -> None:
        self._sizes[name] = size

    def write(self, name: str, content: bytes) -> None:
        self.keep(name, self.draft(name, content))

    def remove_stale(self) -> None:
        for name in self._files_in_subfolders():
            if name not in self._sizes and self._is_own(name):
                (self.root / name).unlink()

    def _files_in_subfolders(self) -> Iterator[str]:
        for folder in _SUBFOLDERS:
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self.root / folder) as entries:
                yield from [f"{folder}/{entry.name}" for entry in entries if entry.is_file()]

    def _is_own(self, name: str) -> bool:
        if name.startswith(f"assets/{DRAFT_PREFIX}"):
            return True
        content = self.read(name) or b""
        return is_intact(name, content) or (self._predates_seals and is_unsealed_page(name, content))

    def _refuse_foreign(self, name: str) -> None:
        is_unsealed_asset = self._predates_seals and name.startswith("assets/")
        refuse_foreign_file(self.root / name, lambda _: is_unsealed_asset or self._is_own(name), force=self._force)

    def _is_used_otherwise(self) -> bool:
        has_files = any(not path.is_dir() for path in self.root.rglob("*"))
        return has_files and not any(map(self._is_own, (FRONT_PAGE, *self._files_in_subfolders())))
