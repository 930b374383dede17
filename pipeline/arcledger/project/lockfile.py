"""What `dvc.lock` says about the last build."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from arcledger.project.history import IndexId
from arcledger.project.params import CONFLICT
from arcledger.project.programs import ask_git
from arcledger.runtime.errors import LedgerError

_INDEX = "data/raw/index.jsonl"


def md5_of(content: bytes) -> str:
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


@dataclass(frozen=True)
class Lockfile:
    stages: dict[str, Any]

    @classmethod
    @lru_cache(4)  # A pull asks several times, and parsing takes a twentieth of a small one.
    def parse(cls, text: bytes | None) -> "Lockfile":
        if text and CONFLICT.search(text):
            raise LedgerError("dvc.lock holds a git merge conflict. Run `arcledger merge` to settle it.")
        try:
            return cls(dict((YAML(typ="safe").load(text or b"") or {}).get("stages", {})))
        except (YAMLError, AttributeError, TypeError) as error:
            raise LedgerError("dvc.lock is damaged. Restore it with `git checkout dvc.lock`.") from error

    @classmethod
    def read(cls, root: Path) -> "Lockfile":
        file = root / "dvc.lock"
        return cls.parse(file.read_bytes() if file.exists() else None)

    @classmethod
    def committed(cls, root: Path, revision: str = "HEAD") -> "Lockfile":
        return cls.parse(ask_git(root, "cat-file", "blob", f"{revision}:./dvc.lock"))

    def write(self, file: Path) -> None:
        YAML().dump({"schema": "2.0", "stages": self.stages}, file)

    @property
    def index(self) -> IndexId | None:
        """The MD5 and size of the store's index as it was last validated."""
        dependencies = self.stages.get("validate", {}).get("deps", [])
        return next((IndexId(each["md5"], each["size"]) for each in dependencies if each["path"] == _INDEX), None)

    @property
    def has_other_stages(self) -> bool:
        return any("arcledger stage" not in str(stage.get("cmd")) for stage in self.stages.values())

    def expecting(self, index: bytes) -> "Lockfile":
        """Records `index` as the history to keep. `validate` loses its other dependency, so that DVC runs it again."""
        if self.index == (md5_of(index), len(index)):
            return self
        dependency = {"path": _INDEX, "hash": "md5", "md5": md5_of(index), "size": len(index)}
        validate = self.stages.get("validate", {"cmd": "arcledger stage validate"})
        return Lockfile(self.stages | {"validate": validate | {"deps": [dependency]}})

    def merged_with(self, theirs: "Lockfile", base: "Lockfile") -> "Lockfile":
        """Each stage as the side that changed it has it. Where both did it stays ours, and DVC sees what is stale."""
        changed = {
            name: theirs.stages.get(name)
            for name in {**base.stages, **theirs.stages}
            if self.stages.get(name) == base.stages.get(name)
        }
        return Lockfile({name: stage for name, stage in (self.stages | changed).items() if stage})
