"""The file that holds a mapping's query."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from arcledger.runtime.errors import UsageError

MANUAL = "docs/inputs.md#mappings"
OWN_SHAPE = f"A log of your own shape needs a mapping, as {MANUAL} shows."


class MappingFile(NamedTuple):
    name: str  # As the user gave it.
    text: str

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:12]


def read_mapping(root: Path, name: str) -> MappingFile:
    try:
        return MappingFile(name, (root / Path(name).expanduser()).read_text("utf-8-sig"))
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", "It is not UTF-8")
        raise UsageError(f"the mapping {name} cannot be read: {reason}. Name a file with one query.") from error
