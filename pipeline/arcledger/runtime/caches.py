"""The jobs whose results are kept, and the code and libraries that each result depends on."""

import hashlib
import shutil
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import arcledger_schemas

_PACKAGES = {"arcledger": Path(__file__).parents[1], "schemas": Path(arcledger_schemas.__file__).parent}
_CODE_SUFFIXES = (".py", ".sql", ".toml", ".html", ".css", ".js")
# No package that reads or plays a recording may import from these, which `lint-imports` checks.
_AFTER_VALIDATION = tuple(f"arcledger/{name}/" for name in ("tables", "analysis", "report", "flows", "stages", "cli"))


@dataclass(frozen=True)
class Job:
    """It depends on all of the code, apart from the packages that it names."""

    name: str
    libraries: tuple[str, ...]
    without: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        """The same for a clone and a wheel."""
        digest = hashlib.sha256(repr([(name, version(name)) for name in self.libraries]).encode())
        for name, file in _code():
            if not name.startswith(self.without):
                digest.update(name.encode() + b"\0" + file.read_bytes())
        return digest.hexdigest()

    def cache_in(self, caches: Path) -> Path:
        """This job's folder. What other versions of the job left is dropped."""
        folder = caches / self.name / self.key[:16]
        for other in set(folder.parent.glob("*")) - {folder}:
            shutil.rmtree(other, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def _code() -> list[tuple[str, Path]]:
    """Without the hidden files that editors leave."""
    files = (
        (f"{package}{file.as_posix().removeprefix(root.as_posix())}", file)
        for package, root in _PACKAGES.items()
        for file in root.rglob("*")
    )
    return sorted((name, file) for name, file in files if name.endswith(_CODE_SUFFIXES) and "/." not in name)


# Only the libraries that decide what is valid. Teammates share this cache, and differ in the others.
READING = Job("reading", ("pandera",), _AFTER_VALIDATION)
# The same for cards and settings, which stay in this clone.
DOCUMENTS = Job("documents", READING.libraries, _AFTER_VALIDATION)
# What mappings and the engine make of the recordings.
PLAYING = Job("playing", ("arcengine", "duckdb", "numpy"), _AFTER_VALIDATION)
# Every stage after `pull` depends on this one, and then finds most of its work in the caches above.
PIPELINE = Job("pipeline", ("arcengine", "duckdb", "numpy", "pandera", "plotly", "polars"))
