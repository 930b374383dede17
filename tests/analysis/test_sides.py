"""Naming a side."""

import pytest

from arcledger.analysis.sides import find_side
from arcledger.runtime.errors import UsageError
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
