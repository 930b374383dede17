"""The published baselines, which ship with the package and need no pull."""

import tomllib
from pathlib import Path

import polars as pl

_COLUMNS = pl.Schema(
    {
        "release": pl.String(),
        "since": pl.Date(),
        "game_id": pl.String(),
        "tags": pl.List(pl.String),
        "baseline_actions": pl.List(pl.Int32),
    }
)


def catalogue() -> pl.DataFrame:
    releases = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    rows = [
        (name, release["since"], game_id, game["tags"], game["baseline"])
        for name, release in releases.items()
        for game_id, game in release["games"].items()
    ]
    return pl.DataFrame(rows, _COLUMNS, orient="row")
