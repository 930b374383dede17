"""Exporting the 25 public games."""

import json
from itertools import groupby

from pairs import essence, plain_loop, rows_of
from support import cli


def test_every_transition_equals_what_a_plain_loop_gives(shared, tmp_path):
    folder, output = shared / "recordings" / "public-25-framed", tmp_path / "pairs.parquet"
    assert "Left out" not in cli("export", folder, "--output", output).stderr
    exported = 0
    for game_id, rows in groupby(rows_of(output), lambda row: row["game_id"]):
        (file,) = folder.glob(f"*/{game_id}-*")
        pairs = essence(rows)
        assert pairs == list(plain_loop(file)), game_id
        exported += len(pairs)
    (card,) = folder.glob("*/scorecard.json")
    assert exported == json.loads(card.read_text())["total_actions"]
