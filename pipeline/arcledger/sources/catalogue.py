"""The published baselines, which ship with the package and need no pull."""

import tomllib
from pathlib import Path

import polars as pl

from arcledger_schemas.validated import PublishedGame


def catalogue() -> pl.DataFrame:
    releases = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    rows = [
        (name, release["since"], game_id, game["tags"], game["baseline"], game.get("levels", len(game["baseline"])))
        for name, release in releases.items()
        for game_id, game in release["games"].items()
    ]
    return pl.DataFrame(rows, PublishedGame.polars_schema(), orient="row")
