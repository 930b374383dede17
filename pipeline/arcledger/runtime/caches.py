"""The jobs whose results are kept, and the code and libraries that each result depends on."""

import hashlib
import os
import shutil
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import arcledger_schemas

_PACKAGES = {"arcledger": Path(__file__).parents[1], "schemas": Path(arcledger_schemas.__file__).parent}
_CODE_SUFFIXES = (".py", ".sql", ".toml", ".html", ".css", ".js")


@dataclass(frozen=True)
class Job:
    name: str
    code: tuple[str, ...]  # Files and folders, each starting with a key of `_PACKAGES`.
    libraries: tuple[str, ...]

    @cached_property
    def key(self) -> str:
        """The same for a clone and a wheel."""
        digest = hashlib.sha256(repr([(name, version(name)) for name in self.libraries]).encode())
        for place in self.code:
            package, _, below = place.partition("/")
            for name, file in _files_of(_PACKAGES[package] / below, place):
                digest.update(name.encode() + b"\0" + file.read_bytes())
        return digest.hexdigest()

    def cache_in(self, caches: Path) -> Path:
        """This job's folder. What other versions of the job left is dropped."""
        folder = caches / self.name / self.key[:16]
        for other in set(folder.parent.glob("*")) - {folder}:
            shutil.rmtree(other, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def _files_of(path: Path, name: str) -> list[tuple[str, Path]]:
    found = [(name, path)]
    for folder, below, files in os.walk(path):
        below[:] = [each for each in below if not each.startswith((".", "__"))]
        start = name + folder.removeprefix(str(path)).replace(os.sep, "/")
        found += [(f"{start}/{file}", Path(folder, file)) for file in files if not file.startswith(".")]
    return sorted(each for each in found if each[0].endswith(_CODE_SUFFIXES))


READING = Job(
    "reading",
    (
        "arcledger/read",
        *(f"arcledger/runtime/{name}.py" for name in ("credentials", "filenames", "problems")),
        *(f"arcledger/sources/{name}.py" for name in ("discover", "intake")),
        *(
            f"arcledger/validate/{name}.py"
            for name in (
                "buckets",
                "card_checks",
                "contents",
                "counting",
                "line_checks",
                "schemas",
                "shards",
                "summaries",
            )
        ),
        *(f"schemas/{name}.py" for name in ("cards", "codes", "domain", "lines", "rules", "validated")),
    ),
    # Only the libraries that decide what is valid. Teammates share this cache, and differ in the others.
    ("pandera",),
)
# What mappings and the engine make of the recordings.
PLAYING = Job(
    "playing",
    (*READING.code, "arcledger/replay", "arcledger/translate", "arcledger/validate/replays.py", "schemas/mapped.py"),
    ("arcengine", "duckdb", "numpy"),
)
# Every stage after `pull` depends on this one, and then finds most of its work in the caches above.
PIPELINE = Job("pipeline", tuple(_PACKAGES), ("arcengine", "duckdb", "numpy", "pandera", "plotly", "polars"))
