"""The result of validation: the rows from which SQL builds every table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl
from polars.exceptions import PanicException, PolarsError

from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import count_of, say
from arcledger.runtime.writing import publish, remove_all_but, replacing
from arcledger.validate.buckets import files_of
from arcledger.validate.handed_rows import MODELS
from arcledger.validate.narrowing import games_named, narrowed, of_games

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
        with_games = ("entries", "files", "metadata", "catalogue")
        known = {game_id for name in with_games for game_id in self.tables[name]["game_id"].drop_nulls().unique()}
        games, place = games_named(choice, splits, known), ["source", "path"]
        tables = narrowed(self.tables, games, "entries", ("card_runs", "files", "evaluations", "card_files"))
        # A file stays, with its problems, if it has a card of a game that is kept.
        with_cards = self.files.join(tables["card_runs"], on=place, how="semi")
        files = tables["files"] = pl.concat([tables["files"], with_cards]).unique(place, maintain_order=True)
        tables["problems"] = self.problems.join(self.files.join(files, on=place, how="anti"), on=place, how="anti")
        tables["plays"] = tables["plays"].join(of_games(files, games), on=place, how="semi")
        return replace(self, tables=tables)

    def tell_of_bystanders(self) -> None:
        if self.passed_over:
            say(f"Passed over {count_of(self.passed_over, 'file')} that no writer of recordings wrote.")
