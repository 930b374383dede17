"""What `verify` reports, for a bundle and for a project."""

from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse
from typing import Literal, NamedTuple

import polars as pl

from arcledger.runtime.terminal import count_of
from arcledger.sources.origin import Origin
from arcledger.validate.replays import Replayer, Result
from arcledger.validate.validating import validate


class Check(NamedTuple):
    """An error means that the result is not verified. A warning is something that its reader should know."""

    status: Literal["ok", "warning", "error"]
    check: str
    subject: str | None
    message: str


def replay_checks(*origins: Origin, without_source: str) -> Iterator[Check]:
    """Proves each recording that is counted, on the games of the first origin that has its source.

    The origins hold the same recordings. `without_source` says what to do about a game that none of them has.
    """
    results: dict[tuple[str, str], Result] = {}
    for origin in origins:
        validated = validate(origin)
        files = validated.files.filter("is_used")
        settled = {place for place, result in results.items() if not _lacks_source(result)}
        is_due = [place not in settled for place in files.select("source", "path").iter_rows()]
        files = files.filter(pl.Series(is_due, dtype=pl.Boolean))
        results |= {(r.item.source, r.item.path): r for r in Replayer(validated, origin, files=files).replay_all()}
    unproved = Counter(str(result.game_id) for result in results.values() if _lacks_source(result))
    for game_id, count in sorted(unproved.items()):
        message = f"{count_of(count, 'recording')} of this game could not be proved. {without_source}"
        yield Check("error", "replay", game_id, message)
    failed = [result for result in results.values() if result.judgement.status != "verified"]
    for result in filterfalse(_lacks_source, failed):
        path, judgement = result.item.path, result.judgement
        place = f"{path}:{judgement.line}" if judgement.line else path
        yield Check("error", "replay", place, f"{judgement.status}: {judgement.message}.")
    if proven := len(results) - len(failed):
        yield Check("ok", "replay", None, f"The engine reproduced {count_of(proven, 'recording')}.")
    elif not results:
        yield Check("error", "replay", None, "There is no recording to replay.")


def _lacks_source(result: Result) -> bool:
    return result.judgement.message.startswith("there is no source")
