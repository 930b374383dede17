"""What a project pulled earlier must not leak into its tables of today."""

import shutil

import pytest

from projects import QuickProject, copy_of_game
from support import NEW, edited_json, record, winning


def test_a_source_that_points_elsewhere_leaves_its_earlier_files(tmp_path):
    copy_of_game(tmp_path / "games")
    record(tmp_path / "v1", winning(), frames=False)
    record(tmp_path / "v2", winning(1), frames=False)
    project = QuickProject.make(tmp_path / "project", environments=["../games"], recordings={"a": {"path": "../v1"}})
    project.pull()
    project.params(recordings={"a": {"path": "../v2", "agent": "v2"}})
    project.build()
    assert project.rows("SELECT agent, score FROM runs") == [("v2", 10)]

    shutil.rmtree(tmp_path / "v1")
    project.params(recordings={"a": {"path": "../v1/"}})
    project.build()
    assert project.rows("SELECT score FROM runs") == [(100,)]


@pytest.mark.parametrize("remedy", ["delete", "exclude"])
def test_stray_metadata_stops_deciding_the_scores(tmp_path, remedy):
    stray = shutil.copytree(copy_of_game(tmp_path / "games"), tmp_path / "games/stray")
    with edited_json(stray / "metadata.json") as metadata:
        metadata["baseline_actions"][0] = 1
    record(tmp_path / "plays", winning(1), frames=False)
    project = QuickProject.make(tmp_path / "p", environments=["../games"], recordings={"a": {"path": "../plays"}})
    project.build()
    assert project.rows("SELECT score FROM runs") == [(pytest.approx(10 / 7**2),)]
    if remedy == "delete":
        shutil.rmtree(stray)
    else:
        project.params(environments=[{"path": "../games", "exclude": ["stray"]}])
    project.build()
    assert project.rows("SELECT score FROM runs") == [(10,)]
    assert project.rows("FROM findings") == []


def test_the_baselines_history_outlives_a_renamed_folder_and_an_edited_source_is_a_finding(tmp_path):
    game = copy_of_game(tmp_path / "games")
    project = QuickProject.make(tmp_path / "project", environments=["../games"])
    project.pull()
    with edited_json(game / "metadata.json") as metadata:
        metadata["baseline_actions"][0] += 1
    project.pull()
    (tmp_path / "games").rename(tmp_path / "renamed")
    project.params(environments=["../renamed"])
    project.pull()
    next((tmp_path / "renamed").rglob("*.py")).write_text("class Gt01: EASIER = True")
    project.build()
    assert project.rows(f"SELECT count(DISTINCT baseline_hash) FROM baselines WHERE game_id = '{NEW}'") == [(2,)]
    assert project.rows(f"SELECT baseline_actions FROM games WHERE game_id = '{NEW}'") == [
        (metadata["baseline_actions"],)
    ]
    assert project.rows("SELECT code, severity FROM findings") == [("source-changed", "warning")]
    assert project.rows("SELECT count(DISTINCT pulled_at) FROM pulls") == [(6,)]
