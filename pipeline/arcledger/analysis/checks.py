"""What `verify` reports, for a bundle and for a project."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from arcledger.runtime.terminal import count_of
from arcledger.sources.origin import Origin
from arcledger.tables.database import Connection
from arcledger.validate.origin import validate
from arcledger.validate.replays import Replayer


class Check(NamedTuple):
    """An error means that the result is not verified. A warning is something that its reader should know."""

    status: Literal["ok", "warning", "error"]
    check: str
    subject: str | None
    message: str


def replay_checks(tables: Connection, origin: Origin) -> Iterator[Check]:
    """Proves each recording that has runs in the tables."""
    counted = set(tables.execute("SELECT source, path FROM runs WHERE is_recorded").fetchall())
    results = Replayer(validate(origin), origin).replay_all()
    verdicts = [
        (result.item.path, result.verdict) for result in results if (result.item.source, result.item.path) in counted
    ]
    failed = [(path, verdict) for path, verdict in verdicts if verdict.status != "verified"]
    for path, verdict in failed:
        yield Check(
            "error",
            "replay",
            f"{path}:{verdict.line}" if verdict.line else path,
            f"{verdict.status}: {verdict.message}.",
        )
    if proven := len(verdicts) - len(failed):
        yield Check("ok", "replay", None, f"The engine reproduced {count_of(proven, 'recording')}.")
    elif not verdicts:
        yield Check("error", "replay", None, "There is no recording to replay.")
