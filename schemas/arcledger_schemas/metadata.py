"""A game's `metadata.json`."""

import pandera.polars as pa
import polars as pl
from polars import col

from arcledger_schemas.codes import FindingCode
from arcledger_schemas.domain import MAX_LEVELS
from arcledger_schemas.rules import Rows, column, field, optional, rule

_GAME_ID = r"^[^\s/\\-][^\s/\\]*$"


class Metadata(pa.DataFrameModel):
    """A file as it is: `Metadata.validate(polars.DataFrame([json.load(file)]))`.

    Only `game_id` is required. Other keys than these are allowed and passed over.
    """

    game_id: str = field("game_id", "an id such as ls20-9607627b", str_matches=_GAME_ID)
    title: str | None = field("title", "text", nullable=True, coerce=True)
    tags: pl.List | None = field(
        "tags", "a list of text", dtype_kwargs={"inner": pl.String}, nullable=True, coerce=True
    )
    baseline_actions: pl.List | None = field(
        "baseline_actions", "a list of counts", dtype_kwargs={"inner": pl.Int32}, nullable=True, coerce=True
    )

    baselines_are_positive = rule(
        FindingCode.INVALID_FIELD,
        (col("baseline_actions").list.min() >= 1) & (col("baseline_actions").list.len() <= MAX_LEVELS),
        f"baseline_actions is {{baseline_actions!s:.120}}, expected up to {MAX_LEVELS} counts of at least 1",
        key="baseline_actions",
    )


class MetadataFile(Metadata, Rows):
    """A revision of a file, beside what the reader found out about it."""

    file: pl.Int32 = column("Its number. They rise in the order in which the revisions were pulled.")
    source: str = column("Its source.")
    path: str = column("Its path there.")
    line: pl.Int32 = column("The line of its baseline.")
    is_api: bool = column("Whether it came from the API.")
    is_present: bool = column("Whether it is what its source holds now.")
    is_from_card: bool = column("Whether it is only what Duck's `benchmark.json` says of a game id.")
    class_name: str = optional("The game's class in its source.")
    folder_game_id: str = optional("The game id that a `<game>/<version>` folder gives.")
    date_text: str = optional("`date_downloaded`, as the file has it.")
    date_downloaded: pl.Datetime = optional("That time, in UTC.")

    pulled_at: pl.Datetime = optional("When a ledger took it in, in UTC.")

    class Config:
        strict = True

    date_parses = rule(
        FindingCode.INVALID_FIELD,
        col("date_text").is_null() | col("date_downloaded").is_not_null(),
        "date_downloaded is {date_text!r:.60}, expected an ISO 8601 date",
        key="date_downloaded",
    )
    folder_agrees = rule(
        FindingCode.VERSION_MISMATCH,
        col("folder_game_id") == col("game_id"),
        "game_id is {game_id}, expected {folder_game_id} as its folder says; "
        "the toolkit writes the newest metadata beside old code when it is asked for an old version",
        key="game_id",
    )


class GameFolder(Rows):
    """A game's metadata and source, as the toolkit would find them."""

    file: pl.Int32 = column("The number of its metadata.")
    line: pl.Int32 = column("Always 1.")
    stray_key: str = optional("An unknown key that looks like one which is absent.")
    meant_key: str = optional("That absent key.")
    class_name: str = column("The class that the toolkit loads.")
    file_name: str = column("The file in which it looks.")
    present: str = column("The Python files that are there, in words.")
    has_file: bool = optional("Null where metadata is kept with no sources at all.")
    has_class: bool = optional("Null without the file.")

    keys_are_spelt = rule(
        FindingCode.KEY_MISSPELT, col("stray_key").is_null(), "a key is {stray_key!r:.60}, expected {meant_key!r}"
    )
    source_is_there = rule(
        FindingCode.SOURCE_MISSING,
        col("has_file"),
        "the folder has {present}, expected {file_name} with the class {class_name}",
    )
    class_is_there = rule(
        FindingCode.CLASS_MISSING, col("has_class"), "{file_name} has no class {class_name}, expected it there"
    )
