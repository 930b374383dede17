"""Validated, versioned baseline and score tables from ARC-AGI-3 recordings."""

from typing import TYPE_CHECKING

from arcledger.runtime.errors import LedgerError, UsageError

if TYPE_CHECKING:
    from arcledger.api import connect, load

__all__ = ["LedgerError", "UsageError", "connect", "load"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that a worker or an idle `pull` does not pay for DuckDB.
    if name in {"connect", "load"}:
        from arcledger import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
