"""What a run leaves for Prefect's UI, as Markdown."""

import re
from collections.abc import Iterable, Sequence

from arcledger.runtime.terminal import printable
from arcledger.store.entries import StoredFile

_MOST_ITEMS = 200
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#!:@]")


def section(title: str, items: Sequence[str]) -> str:
    """A heading with the number of items, and the first of them. The UI wraps a list, but cuts a wide table off."""
    lines = "".join(f"- {_as_text(item)}\n" for item in items[:_MOST_ITEMS])
    rest = f"\nOnly the first {_MOST_ITEMS} are shown.\n" if len(items) > _MOST_ITEMS else ""
    return f"## {title}: {len(items):,}\n\n{lines}{rest}\n"


def pulled_section(entries: Iterable[StoredFile]) -> str:
    return section("Files pulled", [f"{entry.source}/{entry.path}" for entry in entries if entry.sha256])


def _as_text(item: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(item).replace("\n", " "))
