"""Agents' names as a table shows them."""

import os
import re
from collections import Counter
from collections.abc import Collection

_OF_A_FAMILY = re.compile(r"(.+?) \((.+)\)")
_OF_A_DATED_FOLDER = re.compile(r"(?:.+? \()?\d{8}[_-]\d{6}[_-]([^()]+)\)?")


def short_names(names: Collection[str]) -> dict[str, str]:
    """Without the family that most have, a folder's time, or a first word that all have. Each is a part of its name."""
    undated = {name: found[1] if (found := _OF_A_DATED_FOLDER.fullmatch(name)) else name for name in names}
    namesakes = Counter(undated.values())
    kept = {name: own if namesakes[own] == 1 else name for name, own in undated.items()}
    short = _without_shared_start(kept.values())
    return {name: short[own] for name, own in kept.items()}


def _without_shared_start(names: Collection[str]) -> dict[str, str]:
    parts = {name: found for name in names if (found := _OF_A_FAMILY.fullmatch(name))}
    family, members = max(
        Counter(found[1] for found in parts.values()).items(), key=lambda each: each[1], default=("", 0)
    )
    is_usual = members > max(1, len(names) / 2)
    short = {
        name: parts[name][2] if is_usual and name in parts and parts[name][1] == family else name for name in names
    }
    shared = os.path.commonprefix(list(short.values()))  # noqa: RUF071 - these are names, not paths
    start = re.sub(r"[^-_/ ]*$", "", shared) if len(short) > 1 else ""
    if "=" not in start and all(len(name) > len(start) + 1 for name in short.values()):
        short = {name: own.removeprefix(start) for name, own in short.items()}
    return short if len(set(short.values())) == len(short) else {name: name for name in names}
