"""Validated, versioned baseline and score tables from ARC-AGI-3 recordings."""

import importlib
from typing import TYPE_CHECKING

from arcledger.runtime.errors import LedgerError, UsageError

if TYPE_CHECKING:
    from arcledger.api import (
        Comparison,
        Problem,
        Ranking,
        check_line,
        check_metadata,
        compare,
        connect,
        frames,
        load,
        rank,
    )
    from arcledger.evaluating import evaluation

__all__ = [
    "Comparison",
    "LedgerError",
    "Problem",
    "Ranking",
    "UsageError",
    "check_line",
    "check_metadata",
    "compare",
    "connect",
    "evaluation",
    "frames",
    "load",
    "rank",
]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that an agent, a worker or an idle `pull` does not pay for DuckDB.
    if name in __all__:
        return getattr(
            importlib.import_module("arcledger.evaluating" if name == "evaluation" else "arcledger.api"), name
        )
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
