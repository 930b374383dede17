"""Narrowing rows to some games, for `--games` on any build and for a split in the report."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import polars as pl

from arcledger.formats.names import game_of
from arcledger.runtime.errors import UsageError

type Tables = dict[str, pl.DataFrame]


def games_named(choice: str, splits: Mapping[str, Sequence[str]], game_ids: Collection[str] | None = None) -> list[str]:
    """`choice` lists splits, games and game ids, joined by commas. The result has games and game ids."""
    names = [name.strip() for name in choice.split(",")]
    if game_ids is not None and (unknown := set(names) - {*splits, *game_ids, *map(game_of, game_ids)}):
        raise UsageError(f"--games names {min(unknown)}, which is no game and none of the ledger's `splits`.")
    return [game for name in names for game in splits.get(name, [name])]


def of_games(rows: pl.DataFrame, games: Collection[str]) -> pl.DataFrame:
    """A play of an unknown game may have been of any."""
    game_ids = [each for each in rows["game_id"].drop_nulls().unique() if each in games or game_of(each) in games]
    return rows.filter(pl.col("game_id").is_in(game_ids).fill_null(True))


def narrowed(tables: Tables, games: Collection[str], plays: str, others: Iterable[str]) -> Tables:
    """Drops the plays of other games from the table `plays`.

    The `others` lose their rows of those games, and of the scorecards that have no play left.
    """
    kept = {plays: of_games(tables[plays], games)}
    has_a_play = pl.col("scorecard_id").is_in(kept[plays]["scorecard_id"].unique().implode()).fill_null(True)
    for name in others:
        rows = of_games(tables[name], games) if "game_id" in tables[name] else tables[name]
        kept[name] = rows.filter(has_a_play) if "scorecard_id" in rows else rows
    return tables | kept
