"""Seeing past a step counter, on planted boards."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arcledger.formats.counters import board_hashes

GROUND, PIECE, FULL, SPENT = 5, 9, 11, 3
WALK = [0, 0, 1, 2, 2, 2, 1, 0, 3, 3]  # Where the piece stands, with idle moves and returns.


def boards(places):
    grids = np.full((len(places), 64, 64), GROUND, np.uint8)
    for grid, place in zip(grids, places, strict=True):
        grid[20:24, 8 + 4 * place : 12 + 4 * place] = PIECE
    return grids


def with_counter(grids, spent, row=63, thickness=1, start=0, full=FULL):
    grids[:, row : row + thickness, start:] = full
    for grid, cells in zip(grids, spent, strict=True):
        grid[row : row + thickness, start : start + cells] = SPENT
    return grids


def first_seen(values):
    values = list(values)
    return [values.index(value) for value in values]


def told_apart(grids, resets=()):
    """For each grid, the number of the first grid with its hash."""
    before = grids.copy()
    hashes = board_hashes(grids, np.isin(np.arange(len(grids)), [0, *resets]))
    assert hashes.dtype == np.uint64
    assert (grids == before).all()
    return first_seen(hashes)


@given(
    places=st.lists(st.integers(0, 5), min_size=10, max_size=18),
    row=st.sampled_from([0, 1, 30, 53, 61]),
    thickness=st.integers(1, 3),
    start=st.integers(0, 9),
    pace=st.sampled_from([1 / 3, 0.64, 1, 1.5, 3]),
    turns=st.integers(0, 3),
    is_mirrored=st.booleans(),
)
def test_a_counter_is_seen_past_wherever_it_lies(places, row, thickness, start, pace, turns, is_mirrored):
    grids = with_counter(boards(places), [int(step * pace) for step in range(len(places))], row, thickness, start)
    grids = np.rot90(grids[:, :, ::-1] if is_mirrored else grids, turns, (1, 2))
    assert told_apart(grids) == first_seen(places)


def test_a_counter_that_grows_along_the_edge_needs_no_track():
    assert told_apart(with_counter(boards(WALK), range(10), full=GROUND)) == first_seen(WALK)


def test_resets_refills_second_laps_and_twin_counters():
    restarted = with_counter(boards(WALK), [0, 1, 2, 0, 1, 2, 3, 0, 1, 2])
    assert told_apart(restarted, resets=[3, 7]) == first_seen(WALK)
    assert told_apart(restarted) == first_seen(WALK)
    lapped = with_counter(boards(WALK), range(0, 160, 16))
    for step in range(5, 10):
        lapped[step, 63, : 16 * (step - 4)] = 1
    assert told_apart(lapped[:9]) == first_seen(WALK[:9])
    twins = with_counter(with_counter(boards(WALK), range(10)), range(10), row=0)
    assert told_apart(twins) == first_seen(WALK)


@pytest.mark.parametrize("row", [0, 62])
@pytest.mark.parametrize("trail", [GROUND, SPENT])
@pytest.mark.parametrize(("width", "stride"), [(1, 1), (1, 2), (2, 1), (2, 2), (4, 4)])
def test_a_piece_that_moves_along_the_edge_is_no_counter(row, trail, width, stride):
    grids = with_counter(boards([0] * 10), range(10))
    for step, grid in enumerate(grids):
        grid[row, : step * stride] = trail
        grid[row, step * stride : step * stride + width] = PIECE
    assert told_apart(grids) == list(range(10))
    assert told_apart(grids.transpose(0, 2, 1)) == list(range(10))


def test_a_piece_on_the_spent_part_of_a_counter_is_seen():
    grids = with_counter(boards([0] * 12), range(12))
    grids[10, 63, 2] = grids[11, 63, 3] = PIECE
    assert told_apart(grids) == [0] * 10 + [10, 11]


def test_bars_that_belong_to_the_game_are_no_counters():
    still = [0] * 10
    thick = with_counter(boards(still), range(10), row=60, thickness=4)
    drawn = with_counter(boards(still), range(10), row=40, full=GROUND)
    painted = boards(still)
    for step in range(10):
        painted[step:, 0, step] = 6 + step
    for grids in (thick, drawn, painted):
        assert told_apart(grids) == list(range(10))
    slider = [0, 1, 2, 3, 4, 3, 2, 1, 2, 3]
    assert told_apart(with_counter(boards(still), slider)) == first_seen(slider)


@pytest.mark.parametrize("places", [[], [0], [0, 0], [0, 1], [0, 0, 0], WALK])
def test_without_a_counter_whole_boards_are_compared(places):
    assert told_apart(boards(places)) == first_seen(places)
