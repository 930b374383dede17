"""The toolkit's ENVIRONMENTS_DIR."""

import sys

import pytest
import yaml

from projects import copy_of_game
from support import cli, cli_rows, record, run, winning

ASK_THE_TOOLKIT = "import arc_agi; print(arc_agi.Arcade(operation_mode=arc_agi.OperationMode.OFFLINE).environments_dir)"


@pytest.mark.parametrize("places", [["variable", ".env"], [".env", ".env.example"], [".env.example"]])
def test_the_games_are_where_the_toolkit_keeps_them(tmp_path, monkeypatch, places):
    copy_of_game(tmp_path / "games")
    record(tmp_path / "recordings", winning(1), frames=False)
    for place, folder in zip(places, ["games", "elsewhere"], strict=False):
        if place == "variable":
            monkeypatch.setenv("ENVIRONMENTS_DIR", folder)
        else:
            (tmp_path / place).write_text(f"ENVIRONMENTS_DIR={folder}\n")
    assert run(sys.executable, "-c", ASK_THE_TOOLKIT, cwd=tmp_path).stdout.split()[-1] == "games"
    assert cli_rows("sql", "SELECT score FROM runs", "recordings", cwd=tmp_path) == [{"score": 10}]
    cli("init", ".", cwd=tmp_path)
    assert yaml.safe_load((tmp_path / "params.yaml").read_text())["environments"] == ["games"]


def test_a_folder_that_is_not_there_is_named(tmp_path, monkeypatch):
    record(tmp_path / "recordings", winning(1), frames=False)
    monkeypatch.setenv("ENVIRONMENTS_DIR", "gmaes")
    assert "ENVIRONMENTS_DIR names gmaes" in cli("sql", "FROM runs", "recordings", cwd=tmp_path).stderr
