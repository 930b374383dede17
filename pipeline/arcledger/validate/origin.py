"""From an origin's files to validated rows."""

import msgspec
import polars as pl

from arcledger.runtime.caches import READING
from arcledger.sources.origin import Origin
from arcledger.validate.cards import CARD_COLUMNS
from arcledger.validate.files import check_files
from arcledger.validate.lines import no_lines
from arcledger.validate.metadata import check_metadata
from arcledger.validate.reading import read_recordings
from arcledger.validate.replays import add_verdicts
from arcledger.validate.scorecards import check_scorecards
from arcledger.validate.shards import Shards
from arcledger.validate.validated import PROBLEM_COLUMNS, VERIFIED_COLUMNS, Validated


def validate(origin: Origin) -> Validated:
    """Reads and checks the inputs. The lines are left in the origin's cache."""
    items, sources, compute = origin.inputs, origin.sources, origin.params.compute
    cache = READING.cache_in(origin.caches)
    recordings, scorecards, revisions = (
        [item for item in items if item.kind == kind] for kind in ("recording", "scorecard", "metadata")
    )
    shards = Shards(cache)
    contents, recordings_read = read_recordings(recordings, shards, compute)

    lines = shards.files_of({found.sha256 for found in contents if found.sha256})
    if not lines:
        lines = [cache / "no-lines.parquet"]
        no_lines().write_parquet(lines[0])
    contents += check_scorecards(scorecards)
    files, file_problems = check_files(recordings + scorecards, contents, sources)
    metadata, metadata_problems = check_metadata(revisions)
    card_rows = [
        (sha256, position, *msgspec.structs.astuple(run))
        for sha256, found in {found.sha256: found for found in contents}.items()
        for position, run in enumerate(found.cards, 1)
    ]
    cards = pl.DataFrame(card_rows, {"card_hash": pl.String, "position": pl.Int32, **CARD_COLUMNS}, orient="row")
    problems, verified = PROBLEM_COLUMNS.to_frame(), VERIFIED_COLUMNS.to_frame()
    validated = Validated(files, cards, metadata, problems, verified, lines, recordings_read)
    validated.add_problems(file_problems + metadata_problems)
    if origin.params.validate.replay:
        add_verdicts(validated, origin)
    return validated
