"""The endings of packed files."""

import re

# Browsers and file managers mark a copy before its last ending, as in `play.jsonl (1).gz`.
_PACKED = r"(?: \(\d+\)| \d+| (?:- )?copy){0,3}\.(?:gz|zstd?|bz2|xz)"
COMPRESSED = re.compile(rf"{_PACKED}$", re.IGNORECASE)
EVALUATION = "arcledger.json"  # What a harness or a person declares of an evaluation.
ARCHIVE = re.compile(rf"\.(zip|t[gx]z|tzst|tbz2?|tar({_PACKED})?)$", re.IGNORECASE)


def is_of_file(path: str, name: str) -> bool:
    """Whether a path in the tables is that of this file, or of a play in it, as in `results.json#ls20`."""
    return path == name or path.startswith(f"{name}#")


def is_declaration(path: str) -> bool:
    return COMPRESSED.sub("", path.rpartition("/")[2].lower()) == EVALUATION
