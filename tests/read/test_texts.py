"""Thoughts wait on a pile while their steps are checked, and come back whole."""

import polars as pl
import pytest

from arcledger.formats.step_shapes import Aside
from arcledger.read.texts import BREAK, Piler, Texts
from arcledger.validate import buckets
from scripted import Play
from support import column, load, write_lines

THOUGHTS = ["left", "ü\0\n\nright", "left", "x" * 100_000]


@pytest.mark.parametrize("is_on_disk", [True, False])
def test_texts_come_back_from_a_pile_that_is_then_gone(tmp_path, is_on_disk):
    with Piler(tmp_path if is_on_disk else None) as piler:
        keys = [aside.thought for _, aside in piler.take_thoughts([(1, Aside(each)) for each in THOUGHTS])]
        pile = piler.pile()
    assert keys[0] == keys[2] and max(map(len, keys)) == 32
    rows = pl.DataFrame({"thought": [*keys, None, BREAK.join(keys[:2])]})
    with Texts([pile]) as texts:
        assert texts.streamed(rows, 2).collect()["thought"].to_list() == [*THOUGHTS, None, BREAK.join(THOUGHTS[:2])]
        assert texts.bytes_of(rows["thought"]).to_list() == [4, 10, 4, 100_000, 0, 14]
    assert list(tmp_path.iterdir()) == []


def test_thoughts_that_fill_many_row_groups_stay_with_their_steps(tmp_path, monkeypatch):
    monkeypatch.setattr(buckets, "_ROW_GROUP_TEXT_BYTES", 500)
    play = Play(1, after=40)
    lines = play.lines()
    thoughts = [f"{number // 3} " * 40 + "end" for number in range(len(lines))]
    for line, thought in zip(lines, thoughts, strict=True):
        line["data"]["action_input"]["reasoning"] = {"thought": thought}
    tables = load(write_lines(tmp_path / play.name(), lines))
    assert column(tables, "SELECT thought FROM steps ORDER BY line") == thoughts
