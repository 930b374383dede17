"""The result of validation: the rows from which SQL builds every table."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import polars as pl

from arcledger.read.inputs import Input
from arcledger.runtime.problems import Problem

PROBLEM_COLUMNS = pl.Schema(
    {
        "source": pl.String,
        "path": pl.String,
        "code": pl.String,
        "message": pl.String,
        "line": pl.Int32,
        "occurrences": pl.Int32,
    }
)
VERIFIED_COLUMNS = pl.Schema({"source": pl.String, "path": pl.String, "is_verified": pl.Boolean})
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
        self.problems = pl.concat([self.problems, pl.DataFrame(rows, PROBLEM_COLUMNS, orient="row")])

    def set_verified(self, outcomes: list[tuple[Input, bool | None]]) -> None:
        rows = [(item.source, item.path, is_verified) for item, is_verified in outcomes]
        self.verified = pl.DataFrame(rows, VERIFIED_COLUMNS, orient="row")
