"""Packing grids, against a plain reading of the format."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from arcledger.report.packed_boards import pack_frames
from viewers import unpacked


@settings(max_examples=25)
@given(st.lists(st.sampled_from([0, 1, 1, 2, 70]), max_size=8), st.integers(0, 99))
def test_interleaved_runs_get_back_their_own_grids(lengths, seed):
    chance, board, frames = np.random.default_rng(seed), np.zeros(4096, np.uint8), {}
    for line, length in enumerate(lengths, 1):
        for _ in range(length):
            board[chance.choice([0, 1, 300, 4095], chance.integers(3))] = chance.integers(16)
            board = np.roll(board, 7) if chance.random() < 0.1 else board
            frames[line] = frames.get(line, b"") + board.tobytes()
    owners = chance.choice(["first", "second", "not wanted"], len(lengths))
    runs = {
        name: [line for line, owner in enumerate(owners, 1) if owner == name] for name in {*owners} - {"not wanted"}
    }
    packings = pack_frames(frames.items(), runs)
    assert packings.keys() == runs.keys()
    for name, lines in runs.items():
        assert unpacked(packings[name]) == {line: cells for line, cells in frames.items() if line in lines}
