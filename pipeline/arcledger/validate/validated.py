"""The result of validation: the rows from which SQL builds every table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from arcledger.read.names import game_of, games_among
from arcledger.runtime.atomic import replacing
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.terminal import count_of, say
from arcledger.validate.buckets import files_of

LINES_FOLDER = "recordings"

_BUCKETS = pl.Schema({"name": pl.String(), "recording_hash": pl.List(pl.String)})


@dataclass
class Validated:
    tables: dict[str, pl.DataFrame]  # As `handed_rows.MODELS` describes them.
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

    @property
    def buckets(self) -> pl.DataFrame:
        """`lines` as rows."""
        return pl.DataFrame([[file.name for file in self.lines], list(self.lines.values())], _BUCKETS, orient="col")

    @classmethod
    def open(cls, folder: Path, columns: dict[str, set[str]]) -> "Validated":
        refusal = LedgerError(f"{folder} is not whole, or another version of arcledger wrote it. Run `dvc repro`.")
        expected = columns | {"buckets": set(_BUCKETS)}
        files = {name: folder / f"{name}.parquet" for name in expected}
        tables = {name: pl.read_parquet(file, glob=False) for name, file in files.items() if file.exists()}
        if {name: set(rows.columns) for name, rows in tables.items()} != expected:
            raise refusal
        lines = {folder / LINES_FOLDER / name: hashes for name, hashes in tables.pop("buckets").iter_rows()}
        if not all(file.exists() for each in lines for file in files_of(each)):
            raise refusal
        return cls(tables, lines)

    def save(self, folder: Path, scratch: Path) -> None:
        """Its lines must be in that folder already."""
        files = {folder / f"{name}.parquet": rows for name, rows in (self.tables | {"buckets": self.buckets}).items()}
        for file, rows in files.items():
            with replacing(file, scratch) as draft:
                rows.rechunk().write_parquet(draft, compression_level=1, statistics=False)
        for stale in set(folder.glob("*.parquet")) - files.keys():
            stale.unlink()

    def only(self, choice: str, splits: Mapping[str, Sequence[str]]) -> "Validated":
        """Without the plays of other games. `choice` lists splits, games and game ids, joined by commas."""
        tables = dict(self.tables)
        played = {each for name in ("entries", "files") for each in tables[name]["game_id"].drop_nulls().unique()}
        known = {*played, *tables["metadata"]["game_id"], *tables["catalogue"]["game_id"]}
        names = [name.strip() for name in choice.split(",")]
        if unknown := set(names) - {*splits, *known, *map(game_of, known)}:
            raise UsageError(f"--games names {min(unknown)}, which is no game and none of the project's `splits`.")
        wanted = {game for name in names for game in splits.get(name, [name])}
        # A play of an unknown game may have been of any.
        is_kept = pl.col("game_id").is_in(games_among(known, wanted)).fill_null(True)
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
