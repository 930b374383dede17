"""What came of pulling one source."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from arcledger.runtime.errors import LedgerError
from arcledger.runtime.problems import UnreadableError
from arcledger.store.entries import StoredFile


class FetchError(LedgerError):
    """An item could not be fetched. The message never holds a key, a query or a reply's body."""

    def __init__(self, message: str, *, can_retry: bool = False) -> None:
        super().__init__(message)
        self.can_retry = can_retry


@dataclass
class PullOutcome:
    source: str
    entries: list[StoredFile] = field(default_factory=list)  # All that it added to the index.
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_failed: bool = False  # The source could not be pulled at all.

    @property
    def pulled(self) -> list[StoredFile]:
        return [entry for entry in self.entries if entry.exists]

    @contextmanager
    def trying(self, what: str) -> Iterator[None]:
        """An item that fails is noted, and the rest go on."""
        try:
            yield
        except FetchError as error:
            self.failures.append(f"{what}: {error}")
        except UnreadableError as error:
            self.failures.append(f"{what}: the reply is not the JSON expected ({error.problem.code})")


def describe_failed_sources(outcomes: list[PullOutcome]) -> str:
    """Empty if every source gave something."""
    causes = {outcome.source: outcome.failures[-1] for outcome in reversed(outcomes) if outcome.is_failed}
    return " ".join(f"{source} could not be pulled at all ({cause})." for source, cause in causes.items())
