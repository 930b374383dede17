"""The result of validation: the rows from which SQL builds every table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl
from polars.exceptions import PanicException, PolarsError

from arcledger.formats.names import game_of, games_among
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.terminal import count_of, say
from arcledger.runtime.writing import publish, remove_all_but, replacing
from arcledger.validate.buckets import files_of
from arcledger.validate.handed_rows import MODELS

LINES_FOLDER = "recordings"

_BUCKETS = pl.Schema({"name": pl.String()})


@dataclass
class Validated:
    tables: dict[str, pl.DataFrame]  # As `handed_rows.MODELS` describes them.
    lines: list[Path]  # Files of `KeptLine`, with `Stretch` beside each.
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
        schemas = {name: model.polars_schema() for name, model in MODELS.items()} | {"buckets": _BUCKETS}
        try:
            tables = {name: pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in schemas}
        except (OSError, PolarsError, PanicException) as error:
            raise refusal from error
        if any(tables[name].schema != schema for name, schema in schemas.items()):
            raise refusal
        lines = [folder / LINES_FOLDER / name for name in tables.pop("buckets")["name"]]
        if not all(file.exists() for each in lines for file in files_of(each)):
            raise refusal
        return cls(tables, lines)

    def save(self, folder: Path, scratch: Path) -> None:
        """Moves the files of its lines there, and removes all else."""
        homes = {file: folder / LINES_FOLDER / file.name for each in self.lines for file in files_of(each)}
        for file, home in homes.items():
            if file != home:
                publish(file, home)
        buckets = pl.DataFrame({"name": [file.name for file in self.lines]}, _BUCKETS)
        files = {folder / f"{name}.parquet": rows for name, rows in (self.tables | {"buckets": buckets}).items()}
        for file, rows in files.items():
            with replacing(file, scratch) as draft:
                rows.rechunk().write_parquet(draft, compression_level=1, statistics=False)
        remove_all_but(folder, {*homes.values(), *files})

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
