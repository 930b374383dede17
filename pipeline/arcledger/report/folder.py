"""The report's folder, which is rewritten without harming anything else in it."""

from pathlib import Path

from arcledger.runtime.errors import UsageError

_OWN_FOLDERS = ("assets", "games", "runs", "frames")
_SIGNATURE = "assets/viewer.js"


def refuse_foreign_folder(output: Path) -> None:
    if output.exists() and not (output / _SIGNATURE).exists() and (output.is_file() or any(output.iterdir())):
        raise UsageError(f"{output} is not empty and holds no earlier report. Choose a new folder.")


class ReportFolder:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._written: set[Path] = set()

    def write(self, name: str, content: bytes) -> None:
        """A file that has not changed is left alone, which spares DVC and a static host their work."""
        file = self._root / name
        self._written.add(file)
        if not file.exists() or file.read_bytes() != content:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)

    def remove_stale(self) -> None:
        for folder in _OWN_FOLDERS:
            for file in set((self._root / folder).glob("*.*")) - self._written:
                file.unlink()
