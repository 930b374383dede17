"""Exporting every fifth of the public games."""

import json
from itertools import groupby

from pairs import essence, plain_loop, rows_of
from support import cli


def test_every_transition_equals_what_a_plain_loop_gives(shared, tmp_path):
    folder, output = shared / "recordings" / "public-25-framed", tmp_path / "pairs.parquet"
    (card,) = folder.glob("*/scorecard.json")
    games = json.loads(card.read_text())["environments"][::5]
    files = [file for game in games for file in folder.glob(f"*/{game['id']}-*")]
    assert "Left out" not in cli("export", *files, "--output", output).stderr
    exported = 0
    for game_id, rows in groupby(rows_of(output), lambda row: row["game_id"]):
        (file,) = folder.glob(f"*/{game_id}-*")
        pairs = essence(rows)
        assert pairs == list(plain_loop(file)), game_id
        exported += len(pairs)
    assert exported == sum(game["actions"] for game in games)
