"""Naming a side."""

import pytest

from arcledger.analysis.sides import find_side
from arcledger.runtime.errors import UsageError
from scripted import Play, benchmark_of, write_games, write_json
from support import NEW, load, record, winning


def test_a_side_is_an_agent_a_scorecard_or_a_source(tmp_path):
    cards = {}
    for source, levels in (("v1", 1), ("v2", 2)):
        (file,), card = record(tmp_path / source, winning(levels), frames=False)
        file.rename(file.with_name(f"{NEW}.solver.{card.card_id}.recording.jsonl"))
        cards[source] = card.card_id
    tables = load(tmp_path / "v1", tmp_path / "v2")
    assert find_side(tables, "solver").ids == sorted(cards.values())
    for source, card in cards.items():
        assert [find_side(tables, name).ids for name in (source, card, card[:8])] == [[card]] * 3
    for name in ("v3", ""):
        with pytest.raises(UsageError, match="The agents are: solver"):
            find_side(tables, name)


def test_a_name_as_a_table_shows_it_comes_before_a_part_of_other_names(tmp_path):
    for name in ("20260719_100000_v12-g", "20260719_110000_v12-gb", "20260719_120000_x"):
        write_json(tmp_path / f"runs/{name}/benchmark.json", benchmark_of([Play(1)]))
    tables = load(tmp_path / "runs", environments=write_games(tmp_path / "games"))
    assert find_side(tables, "v12-g").name == "duckling (20260719_100000_v12-g)"
