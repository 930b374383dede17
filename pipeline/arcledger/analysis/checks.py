"""What `verify` reports, for a bundle and for a project."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from arcledger.runtime.terminal import count_of
from arcledger.sources.origin import Origin
from arcledger.validate.origin import validate
from arcledger.validate.replays import Replayer


class Check(NamedTuple):
    """An error means that the result is not verified. A warning is something that its reader should know."""

    status: Literal["ok", "warning", "error"]
    check: str
    subject: str | None
    message: str


def replay_checks(origin: Origin) -> Iterator[Check]:
    """Proves each recording that is counted."""
    validated = validate(origin)
    results = Replayer(validated, origin, files=validated.files.filter("is_used")).replay_all()
    failed = [result for result in results if result.verdict.status != "verified"]
    for result in failed:
        path, verdict = result.item.path, result.verdict
        place = f"{path}:{verdict.line}" if verdict.line else path
        yield Check("error", "replay", place, f"{verdict.status}: {verdict.message}.")
    if proven := len(results) - len(failed):
        yield Check("ok", "replay", None, f"The engine reproduced {count_of(proven, 'recording')}.")
    elif not results:
        yield Check("error", "replay", None, "There is no recording to replay.")
