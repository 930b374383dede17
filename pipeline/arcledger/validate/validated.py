"""The result of validation: the rows from which SQL builds every table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from arcledger.read.inputs import Input
from arcledger.read.names import game_of
from arcledger.replay.verdicts import Verdict
from arcledger.runtime.atomic import replacing
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.problems import Problem
from arcledger.runtime.terminal import count_of, say
from arcledger.sources.catalogue import catalogue
from arcledger.validate.buckets import files_of
from arcledger_schemas import validated
from arcledger_schemas.metadata import MetadataFile
from arcledger_schemas.rules import Rows
from arcledger_schemas.tables.recordings import Cards, Pulls

MODELS: dict[str, type[Rows]] = {
    "files": validated.File,
    "plays": validated.Play,
    "entries": validated.Entry,
    "card_runs": validated.PlacedCardRun,
    "card_files": Cards,
    "evaluations": validated.Evaluation,
    "metadata": MetadataFile,
    "pulls": Pulls,
    "problems": validated.FileProblem,
    "verified": validated.Verification,
}
LINES_FOLDER = "recordings"

_STORED = MODELS | {"buckets": validated.Bucket}
_ROWS_AT_ONCE = 1_000  # As Python objects they take several times the memory.


def rows_of(name: str, rows: Iterable[Sequence[Any] | dict[str, Any]]) -> pl.DataFrame:
    schema = _STORED[name].polars_schema()
    parts = [pl.DataFrame(list(part), schema, orient="row") for part in batched(rows, _ROWS_AT_ONCE)]
    return pl.concat(parts or [schema.to_frame()], rechunk=True)


def problem_rows(problems: Iterable[tuple[Input, Problem]]) -> pl.DataFrame:
    return rows_of("problems", ((item.source, item.path, *msgspec.structs.astuple(each)) for item, each in problems))


@dataclass
class Validated:
    tables: dict[str, pl.DataFrame]  # As `MODELS` describes them.
    lines: dict[Path, list[str]]  # Files of `KeptLine`, with `Stretch` beside each, and the recordings to take.
    recordings_read: int = 0
    passed_over: int = 0  # The files that turned out to be no plays.

    @property
    def files(self) -> pl.DataFrame:
        return self.tables["files"]

    @property
    def metadata(self) -> pl.DataFrame:
        return self.tables["metadata"]

    @property
    def problems(self) -> pl.DataFrame:
        return self.tables["problems"]

    @classmethod
    def open(cls, folder: Path) -> "Validated":
        refusal = LedgerError(f"{folder} is not whole, or another version of arcledger wrote it. Run `dvc repro`.")
        files = {name: folder / f"{name}.parquet" for name in _STORED}
        tables = {name: pl.read_parquet(file, glob=False) for name, file in files.items() if file.exists()}
        if any(
            {*getattr(tables.get(name), "columns", ())} != {*each.polars_schema()} for name, each in _STORED.items()
        ):
            raise refusal
        lines = {folder / LINES_FOLDER / name: hashes for name, hashes in tables.pop("buckets").iter_rows()}
        if not all(file.exists() for each in lines for file in files_of(each)):
            raise refusal
        return cls(tables, lines)

    def save(self, folder: Path, scratch: Path) -> None:
        """Its lines must be in that folder already."""
        buckets = rows_of("buckets", ((file.name, hashes) for file, hashes in self.lines.items()))
        files = {folder / f"{name}.parquet": rows for name, rows in (self.tables | {"buckets": buckets}).items()}
        for file, rows in files.items():
            with replacing(file, scratch) as draft:
                rows.rechunk().write_parquet(draft, compression_level=1, statistics=False)
        for stale in set(folder.glob("*.parquet")) - files.keys():
            stale.unlink()

    def only(self, choice: str, splits: Mapping[str, Sequence[str]]) -> "Validated":
        """Without the plays of other games. `choice` lists splits, games and game ids, joined by commas."""
        tables = dict(self.tables)
        played = {each for name in ("entries", "files") for each in tables[name]["game_id"].drop_nulls().unique()}
        known = {*played, *tables["metadata"]["game_id"], *catalogue()["game_id"]}
        names = [name.strip() for name in choice.split(",")]
        if unknown := set(names) - {*splits, *known, *map(game_of, known)}:
            raise UsageError(f"--games names {min(unknown)}, which is no game and none of the project's `splits`.")
        wanted = {game for name in names for game in splits.get(name, [name])}
        # A play of an unknown game may have been of any.
        is_kept = pl.col("game_id").is_in([each for each in known if {each, game_of(each)} & wanted]).fill_null(True)
        entries = tables["entries"] = tables["entries"].filter(is_kept)
        is_listed = pl.col("scorecard_id").is_in(entries["scorecard_id"].unique().implode()).fill_null(True)
        place = ["source", "path"]
        runs = tables["card_runs"] = tables["card_runs"].filter(is_kept)
        holders = tables["files"].join(runs, on=place, how="semi")
        files = pl.concat([tables["files"].filter(is_kept, is_listed), holders]).unique(place, maintain_order=True)
        tables["problems"] = self.problems.join(self.files.join(files, on=place, how="anti"), on=place, how="anti")
        tables["plays"] = tables["plays"].join(files.filter(is_kept), on=place, how="semi")
        tables |= {name: tables[name].filter(is_listed) for name in ("evaluations", "card_files")}
        return replace(self, tables=tables | {"files": files})

    def tell_of_bystanders(self) -> None:
        if self.passed_over:
            say(f"Passed over {count_of(self.passed_over, 'file')} that no writer of recordings wrote.")

    def add_problems(self, problems: list[tuple[Input, Problem]]) -> None:
        self.tables["problems"] = pl.concat([self.problems, problem_rows(problems)])

    def set_verified(self, verdicts: list[tuple[Input, Verdict]]) -> None:
        rows = (
            (
                item.source,
                item.path,
                each.is_verified,
                *(msgspec.structs.astuple(each.doubt) if each.doubt else [None] * 3),
            )
            for item, each in verdicts
        )
        self.tables["verified"] = rows_of("verified", rows)
