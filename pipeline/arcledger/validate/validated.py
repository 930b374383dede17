"""The result of validation: the rows from which SQL builds every table."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
import polars as pl

from arcledger.params import Compute, Source
from arcledger.read.inputs import Input
from arcledger.read.problems import Problem
from arcledger.validate.reading import read_recordings
from arcledger.validate.shards import Shards

_PROBLEM_COLUMNS = pl.Schema(
    {
        "source": pl.String,
        "path": pl.String,
        "code": pl.String,
        "message": pl.String,
        "line": pl.Int32,
        "occurrences": pl.Int32,
    }
)
_VERIFIED_COLUMNS = pl.Schema({"source": pl.String, "path": pl.String, "is_verified": pl.Boolean})
_FRAMES = ("files", "cards", "metadata", "problems", "verified")


@dataclass
class Validated:
    files: pl.DataFrame
    cards: pl.DataFrame
    metadata: pl.DataFrame
    problems: pl.DataFrame
    verified: pl.DataFrame
    lines: list[Path]  # Parquet files, which may also hold lines of recordings that `files` does not name.
    recordings_read: int = 0

    @property
    def frames(self) -> dict[str, pl.DataFrame]:
        return {name: getattr(self, name) for name in _FRAMES}

    @classmethod
    def open(cls, folder: Path) -> "Validated":
        files, cards, metadata, problems, verified = (
            pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in _FRAMES
        )
        return cls(files, cards, metadata, problems, verified, [folder / "lines.parquet"])

    def add_problems(self, problems: list[tuple[Input, Problem]]) -> None:
        rows = [(item.source, item.path, *msgspec.structs.astuple(problem)) for item, problem in problems]
        self.problems = pl.concat([self.problems, pl.DataFrame(rows, _PROBLEM_COLUMNS, orient="row")])

    def set_verified(self, outcomes: list[tuple[Input, bool | None]]) -> None:
        rows = [(item.source, item.path, is_verified) for item, is_verified in outcomes]
        self.verified = pl.DataFrame(rows, _VERIFIED_COLUMNS, orient="row")


def validate(items: list[Input], sources: Mapping[str, Source], cache: Path, compute: Compute) -> Validated:
    """Reads and checks the inputs. Metadata comes oldest revision first. The lines are left in `cache`."""
    recordings, scorecards, revisions = (
        [item for item in items if item.kind == kind] for kind in ("recording", "scorecard", "metadata")
    )
    shards = Shards(cache)
    contents, recordings_read = read_recordings(recordings, shards, compute)

    # Imported only now, so that the workers above start before pandera loads.
    from arcledger.validate.cards import CARD_COLUMNS
    from arcledger.validate.files import check_files
    from arcledger.validate.lines import no_lines
    from arcledger.validate.metadata import check_metadata
    from arcledger.validate.scorecards import check_scorecards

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
    problems, verified = _PROBLEM_COLUMNS.to_frame(), _VERIFIED_COLUMNS.to_frame()
    validated = Validated(files, cards, metadata, problems, verified, lines, recordings_read)
    validated.add_problems(file_problems + metadata_problems)
    return validated
