"""Getting the grids of runs that were recorded without frames, by replay."""

from collections.abc import Iterable

from arcledger.report.boards import pack_frames, spans_by_recording
from arcledger.runtime.terminal import count_of, say
from arcledger.sources.origin import Origin
from arcledger.tables.database import Row
from arcledger.validate.origin import validate
from arcledger.validate.replays import restored_frames


def restore_boards(origin: Origin, runs: Iterable[Row]) -> tuple[dict[str, bytes], dict[str, str]]:
    """The packing of each run by its id, and the reason for each recording that has none by its hash."""
    spans, failures = spans_by_recording(runs), {}
    packings: dict[str, bytes] = {}
    # The tables were built from this origin, so its cache answers and nothing is read twice.
    for sha256, verdict in restored_frames(validate(origin), origin, spans):
        if verdict.grids:
            packings |= pack_frames(sorted(verdict.grids.items()), spans[sha256])
        else:
            failures[sha256] = verdict.message
    say(f"Restored the frames of {len(spans) - len(failures):,} of {count_of(len(spans), 'recording')}.")
    if failures:
        say(f"The viewers of the others say why not, such as: {failures[min(failures)]}.")
    return packings, failures
