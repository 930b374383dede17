"""Games and their baselines."""

from typing import ClassVar

import polars as pl

from arcledger_schemas.tables.columns import Table, column, counts, optional, shared, texts


class Games(Table):
    """A game id, published or pulled."""

    game_id: str = shared("game_id")
    game: str = shared("game")
    version: str = optional("The part of the id after its first hyphen.")
    title: str = column("The title in the metadata, else the game in capitals.")
    tags: pl.List = texts("The game's public tags.")
    levels: pl.Int32 = optional("The length of its baseline.")
    baseline_hash: str = shared("baseline_hash", nullable=True)
    baseline_actions: pl.List = counts("The baseline that its runs are scored against.")
    is_current: bool = column("Whether this is the game's current version.")
    version_rank: pl.Int32 = column("1 for the game's current version, 2 for the one before it, and so on.", ge=1)
    is_public: bool = column("Whether the game is in the catalogue's newest release.")
    pulled_baseline_hash: str = optional("The hash of the list in the user's own metadata, used or not.")
    is_newest_pulled: bool = column("Whether this is the newest version in the user's own metadata.")
    is_superseded: bool = column("Whether something dates the game's current version later than this one.")

    class Config:
        unique = ("game_id",)


class Metadata(Table):
    """A sound `metadata.json`, as it was pulled."""

    revision: pl.Int32 = column("Rises with the order in which the files were pulled.")
    source: str = shared("source")
    path: str = shared("path")
    game_id: str = shared("game_id")
    baseline_hash: str = shared("baseline_hash", nullable=True)
    baseline_actions: pl.List = counts("The list in the file.")
    is_latest: bool = column("Whether this is what the file now says of the game id.")
    date_downloaded: pl.Datetime = optional("When the file says that it was downloaded, in UTC.")

    _references: ClassVar = {("game_id",): "games"}

    class Config:
        unique = ("revision",)


class Baselines(Table):
    """A level of any baseline ever known. A list that two releases published stands under each."""

    game_id: str = shared("game_id")
    baseline_hash: str = shared("baseline_hash")
    release: str = column("The release that published the list, or `local` for one seen only in pulled metadata.")
    level: pl.Int32 = shared("level")
    baseline_actions: pl.Int32 = column("The human action count.", ge=1)
    is_active: bool = column("Whether runs of this game id are scored against it.")

    _references: ClassVar = {("game_id",): "games"}

    class Config:
        unique = ("game_id", "release", "baseline_hash", "level")


class LevelBaselineStats(Table):
    """A level number, over the current public games and their latest baselines."""

    level: pl.Int32 = shared("level")
    games: pl.Int32 = column("The games that have this level.")
    min_actions: pl.Int32 = column("The smallest baseline.")
    median_actions: float = column("The median baseline.")
    max_actions: pl.Int32 = column("The largest baseline.")

    class Config:
        unique = ("level",)


class GameBaselineStats(Table):
    """A current public game, with its latest baseline."""

    game_id: str = shared("game_id")
    levels: pl.Int32 = column("The number of levels.")
    total_actions: pl.Int64 = column("The sum of the levels' baselines.")

    _references: ClassVar = {("game_id",): "games"}

    class Config:
        unique = ("game_id",)


class BaselineChanges(Table):
    """A level whose baseline changed from one of its game's lists to the next."""

    game: str = shared("game")
    change: pl.Int32 = column("Rises with each new list of the game.")
    level: pl.Int32 = shared("level")
    old_release: str = column("The earlier list's release, or `local`.")
    new_release: str = column("The later list's release, or `local`.")
    old_game_id: str = column("The earlier game id.")
    new_game_id: str = column("The later game id.")
    old_baseline_hash: str = column("The earlier list's hash.")
    new_baseline_hash: str = column("The later list's hash.")
    old_actions: pl.Int32 = optional("The earlier count. Null for an added level.")
    new_actions: pl.Int32 = optional("The later count. Null for a removed level.")
    is_same_version: bool = column("Whether it changed under an unchanged version hash.")

    _references: ClassVar = {("game",): "games"}

    class Config:
        unique = ("game", "change", "level")
