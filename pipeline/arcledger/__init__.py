"""Validated, versioned baseline and score tables from ARC-AGI-3 recordings."""

import importlib
from typing import TYPE_CHECKING

from arcledger.runtime.errors import LedgerError, UsageError

if TYPE_CHECKING:
    from arcledger.api import check_line, check_metadata, connect, frames, load

__all__ = ["LedgerError", "UsageError", "check_line", "check_metadata", "connect", "frames", "load"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that a worker or an idle `pull` does not pay for DuckDB.
    if name in __all__:
        return getattr(importlib.import_module("arcledger.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
