"""The 25 public games against their official card."""

import json
import shutil

import pytest

from arcledger import connect
from support import (
    assert_equals_card,
    cli_rows,
    column,
    load_whole,
)


@pytest.mark.parametrize("name", ["public-25", "public-25-framed"])
def test_public_games_reproduce_their_card_through_commands_and_dvc(shared, tmp_path, new_project, name):
    folder = tmp_path / "recordings"
    shutil.copytree(shared / "recordings" / name, folder, ignore=shutil.ignore_patterns("*.json"))
    card = json.loads(next((shared / "recordings" / name).glob("*/scorecard.json")).read_text())
    (total,) = cli_rows("score", folder, "--by", "scorecard")
    assert total["score"] == pytest.approx(87.67846300326775, abs=1e-9)
    project = new_project(folder, environments=None)
    project.repro("tables")
    for tables in (load_whole(folder, environments=None), connect(project.root)):
        assert column(tables, "SELECT code FROM findings") == []
        assert_equals_card(tables, card)
