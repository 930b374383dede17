"""Folders and files that come to hold something else."""

import shutil

from projects import QuickProject
from scripted import A, Play, new_id, write_games, write_json
from support import write_lines


def ledger(tmp_path):
    write_games(tmp_path / "games")
    return QuickProject.make(tmp_path / "p", environments=["../games"], recordings={"runs": {"path": "../runs"}})


def test_plays_keep_their_declaration_when_their_folder_is_used_again(tmp_path):
    project, runs = ledger(tmp_path), tmp_path / "runs"

    def scores():
        project.build()
        return project.rows("SELECT agent, mean_score FROM agent_scores ORDER BY 1")

    for levels in (1, 2, 3):
        shutil.rmtree(runs, ignore_errors=True)
        Play(levels).save(runs / new_id())
        write_json(runs / "arcledger.json", {"agent": "kag", "settings": {"n": levels}})
        found = scores()
    assert found == scores() == [("kag (n=1)", 10), ("kag (n=2)", 30), ("kag (n=3)", 60)]
    write_json(runs / "arcledger.json", {"agent": "kag", "settings": {"n": 4}})
    assert scores() == [("kag (n=1)", 10), ("kag (n=2)", 30), ("kag (n=4)", 60)]


def test_an_older_download_is_not_reported_as_a_revision(tmp_path):
    project = ledger(tmp_path)
    Play(2).save(tmp_path / "runs")

    def said_after(actions, month):
        metadata = {"game_id": A, "baseline_actions": [actions] * 4, "date_downloaded": f"2026-0{month}-01T00:00:00Z"}
        write_lines(tmp_path / "games/aa01/v1/metadata.json", [metadata])
        return project.build(tells=True)

    said_after(4, 1)
    assert "changed 1 baseline" in said_after(3, 2)
    for download in ((4, 1), (3, 2)):
        assert "changed 1 baseline" not in said_after(*download)
