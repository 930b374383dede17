"""The report's folder, which is rewritten without harming anything else in it.

Its manifest has a hash of each file that the report wrote. A file that someone edited or added is thus theirs.
"""

import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal

import msgspec
from xxhash import xxh3_64_hexdigest

from arcledger.runtime.errors import UsageError
from arcledger.runtime.writing import DRAFT_PREFIX, publish, refuse_foreign_file, replacing

FRONT_PAGE = "index.html"
MANIFEST = "assets/manifest.json"
LISTED_BYTES = 120  # The most that a viewer adds to the manifest.
_SUBFOLDERS = ("assets", "agents", "games", "runs")


class _Manifest(msgspec.Struct):
    written_by: Literal["arcledger"]
    files: dict[str, list[str]]  # Each one's hash. While the files are being replaced, also its earlier one.
    recipes: dict[str, str]  # For each viewer, a hash of all that it was made from.


class ReportFolder(ExitStack):
    """Files wait as drafts, and the folder changes only in `finish`.

    `force` lets a file replace one that is not the report's. Such a file is never removed.
    """

    def __init__(self, root: Path, *, force: bool = False) -> None:
        super().__init__()
        if root.is_file():
            raise UsageError(f"{root} is a file. --output names the folder to write into.")
        self.root, self._force, self._drafts = root, force, root / f"{DRAFT_PREFIX}report"
        self._hashes: dict[str, str] = {}
        self._sizes: dict[str, int] = {}
        self._recipes: dict[str, str] = {}
        self._kept: set[str] = set()
        self._drop_drafts()
        self.callback(self._drop_drafts)
        self._earlier = _Manifest("arcledger", {}, {})
        with suppress(msgspec.DecodeError, UnicodeError):
            self._earlier = msgspec.json.decode(self._read(MANIFEST) or b"", type=_Manifest)
        if not force and not self._earlier.files and any(not path.is_dir() for path in root.rglob("*")):
            raise UsageError(f"{root} is not empty and has no report's manifest. Choose a new folder, or add --force.")

    @property
    def size(self) -> int:
        """The bytes of all that is kept so far, with its lines in the manifest."""
        return sum(self._sizes[name] for name in self._kept) + len(self._encoded())

    def adopt(self) -> None:
        """For a folder that only a stage writes to. If it has lost its manifest, its pages are still the report's."""
        if not self._earlier.files:
            files = (file for folder in _SUBFOLDERS for file in (self.root / folder).glob("*") if file.is_file())
            hashes = {f"{file.parent.name}/{file.name}": [xxh3_64_hexdigest(file.read_bytes())] for file in files}
            self._earlier.files = hashes

    def reuse(self, name: str, recipe: str) -> int | None:
        """As `draft`, if the folder has that file already, made by this recipe and unchanged since."""
        if self._earlier.recipes.get(name) == recipe and (content := self._own_content(name)) is not None:
            return self._note(name, content, recipe)
        return None

    def draft(self, name: str, content: bytes, recipe: str = "") -> int:
        """Writes a file that stays only if it is then kept, and returns its size."""
        if self._read(name) != content:  # An unchanged file is left alone, which spares DVC.
            refuse_foreign_file(self.root / name, lambda _: self._own_content(name) is not None, force=self._force)
            (self._drafts / name).parent.mkdir(parents=True, exist_ok=True)
            (self._drafts / name).write_bytes(content)
        return self._note(name, content, recipe)

    def keep(self, name: str) -> None:
        self._kept.add(name)

    def write(self, name: str, content: bytes) -> None:
        self.draft(name, content)
        self.keep(name)

    def finish(self) -> None:
        """The manifest knows both versions of a file meanwhile, so an interruption leaves none that seems foreign."""
        earlier = self._earlier.files
        both = earlier | {name: sorted({*earlier.get(name, ()), self._hashes[name]}) for name in self._kept}
        self._write_manifest(msgspec.json.encode(_Manifest("arcledger", both, {})))
        for name in sorted(self._kept):
            if (self._drafts / name).exists():
                publish(self._drafts / name, self.root / name)
        for name in earlier.keys() - self._kept - {MANIFEST}:
            if self._own_content(name) is not None:
                (self.root / name).unlink()
        self._write_manifest(self._encoded())

    def _note(self, name: str, content: bytes, recipe: str) -> int:
        self._hashes[name], self._sizes[name], self._recipes[name] = xxh3_64_hexdigest(content), len(content), recipe
        return len(content)

    def _encoded(self) -> bytes:
        names = sorted(self._kept)
        recipes = {name: self._recipes[name] for name in names if self._recipes[name]}
        return msgspec.json.encode(_Manifest("arcledger", {name: [self._hashes[name]] for name in names}, recipes))

    def _write_manifest(self, content: bytes) -> None:
        with replacing(self.root / MANIFEST, self._drafts) as draft:
            draft.write_bytes(content)

    def _read(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return (self.root / name).read_bytes()
        return None

    def _own_content(self, name: str) -> bytes | None:
        """A manifest may come from anyone, so a name that leads out of the folder is nobody's."""
        content = None if Path(name).anchor or ".." in Path(name).parts else self._read(name)
        is_own = content is not None and xxh3_64_hexdigest(content) in self._earlier.files.get(name, ())
        return content if is_own else None

    def _drop_drafts(self) -> None:
        shutil.rmtree(self._drafts, ignore_errors=True)
