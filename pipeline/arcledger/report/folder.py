"""The report's folder, which is rewritten without harming anything else in it."""

import os
from contextlib import suppress
from pathlib import Path

from arcledger.runtime.atomic import replacing
from arcledger.runtime.errors import UsageError

_OWN_FOLDERS = ("agents", "assets", "games", "runs", "frames")  # Only the first release wrote frames.
_SIGNATURE = "assets/viewer.js"


def refuse_foreign_folder(output: Path) -> None:
    if output.exists() and not (output / _SIGNATURE).exists() and (output.is_file() or any(output.iterdir())):
        raise UsageError(f"{output} is not empty and holds no earlier report. Choose a new folder.")


class ReportFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._sizes: dict[str, int] = {}
        # An interrupted report must still be known as one.
        if not (signature := root / _SIGNATURE).exists():
            signature.parent.mkdir(parents=True, exist_ok=True)
            signature.touch()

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

    def draft(self, name: str, content: bytes) -> None:
        """Writes a file that stays only if it is then kept. An unchanged file is left alone, which spares DVC."""
        if self.read(name) != content:
            with replacing(self.root / name, self.root / "assets") as draft:
                draft.write_bytes(content)

    def keep(self, name: str, size: int) -> None:
        self._sizes[name] = size

    def write(self, name: str, content: bytes) -> None:
        self.draft(name, content)
        self.keep(name, len(content))

    def remove_stale(self) -> None:
        for folder in _OWN_FOLDERS:
            with suppress(FileNotFoundError), os.scandir(self.root / folder) as entries:
                for entry in list(entries):
                    if f"{folder}/{entry.name}" not in self._sizes and not entry.is_dir():
                        Path(entry).unlink()
