"""In a project, history is kept by scorecard."""

import shutil
from dataclasses import replace
from random import Random

import pytest
import yaml

from evaluations import HARMLESS, WRITERS, Team
from projects import QuickProject
from scripted import GAME_IDS, A, B, C, D, Play, benchmark_of, card_of, write_games, write_json
from support import cli, read_lines, run, write_lines

TOTALS = "SELECT scorecard_id, round(score, 6) FROM scorecard_scores"


def project_in(folder, **source):
    write_games(folder / "games")
    (folder / "runs").mkdir()
    return QuickProject.make(
        folder / "project", environments=["../games"], recordings={"runs": {"path": "../runs"} | source}
    )


def totals(project):
    project.build()
    return dict(project.rows(TOTALS))


def duck_run(folder, plays, has_card=True):
    for play in plays:
        play.save(folder / "artifacts", "duck")
    if has_card:
        write_json(folder / "benchmark.json", benchmark_of(plays))


@pytest.mark.sampled
@pytest.mark.parametrize("has_card", [False, True])
@pytest.mark.parametrize("games", [(C, D), (A, B)], ids=["other games", "the same games"])
def test_a_folder_that_is_used_again_leaves_the_earlier_scorecard_whole(tmp_path, games, has_card):
    project, run = project_in(tmp_path), tmp_path / "runs/duck"
    duck_run(run, [Play(4, A), Play(2, B)], has_card)
    project.pull()
    shutil.rmtree(run)
    duck_run(run, [Play(1, game_id) for game_id in games], has_card)
    assert totals(project) == {"duck~1": 65, "duck": 10}
    shutil.rmtree(project.root / ".arcledger")
    assert "Nothing new" in project.pull()

    project.params(recordings={"runs": {"path": "../runs", "exclude": ["duck~1"]}})
    assert totals(project) == {"duck": 10}


def test_a_run_that_is_written_over_the_last_is_one_new_scorecard(tmp_path):
    project, run = project_in(tmp_path), tmp_path / "runs/duck"
    crashed, first, second = Play(0, C, after=0), Play(1, A), Play(3, B)
    duck_run(run, [Play(4, A), Play(2, B), crashed], has_card=False)
    project.pull()
    # Its first log has only begun, which looks like the start of the earlier one.
    for plays in ([replace(first, levels=0, after=0)], [first], [second, crashed]):
        duck_run(run, plays, has_card=False)
        project.pull()
    assert totals(project) == {"duck~1": pytest.approx(130 / 3), "duck": pytest.approx(70 / 3)}


@pytest.mark.parametrize("writer", ["toolkit", "duck"])
def test_a_file_that_grows_or_is_repaired_replaces_itself(tmp_path, writer):
    project, play = project_in(tmp_path), Play(3)
    file, lines = tmp_path / "runs" / play.name(writer), play.lines(writer)
    for state in (lines[:3], [], [*lines[:4], "damaged", *lines[5:9]], lines[6:], lines):
        write_lines(file, state)
        project.pull()
    assert totals(project) == {"runs": 60}


@pytest.mark.parametrize("writer", ["toolkit", "duck"])
def test_a_teammates_play_under_the_same_path_counts_beside_yours(tmp_path, writer):
    ada, ours = project_in(tmp_path / "ada"), Play(3)
    name = ours.name("duck")
    write_lines(tmp_path / "ada/runs" / name, ours.lines(writer)[:7])
    ada.pull()
    bob = project_in(tmp_path / "bob")
    shutil.copytree(ada.store.root, bob.root / "data/raw")
    write_lines(tmp_path / "bob/runs" / name, Play(4).lines(writer))
    assert totals(bob) == {"runs~1": 10, "runs": 100}

    shutil.copytree(bob.store.root, ada.store.root, dirs_exist_ok=True)
    assert "Nothing new" in ada.pull()
    write_lines(tmp_path / "ada/runs" / name, ours.lines(writer))
    assert totals(ada) == {"runs~1": 60, "runs": 100}
    assert ada.rows("SELECT mean_score FROM agent_scores") == [(80,)]


@pytest.mark.sampled
@pytest.mark.parametrize("writer", ["toolkit", "agents-2026", "duck"])
@pytest.mark.parametrize("when", ["from the start", "later", "after it was deleted"])
def test_an_excluded_recording_does_not_come_back_from_its_card(tmp_path, writer, when):
    project, plays = project_in(tmp_path), [Play(1, A), Play(4, B)]
    files = [play.save(tmp_path / "runs", writer) for play in plays]
    write_json(tmp_path / "runs/result.json", benchmark_of(plays) if writer == "duck" else card_of(plays))
    if when != "from the start":
        assert list(totals(project).values()) == [55]
    if when == "after it was deleted":
        files[1].unlink()
    project.params(recordings={"runs": {"path": "../runs", "exclude": [f"{B}*"]}})
    assert list(totals(project).values()) == [10]
    assert project.rows("SELECT game_id FROM runs") == [(A,)]

    if when == "later":
        ((agent,),) = project.rows("SELECT agent FROM agent_scores")
        cli("bundle", agent, "--output", tmp_path / "bundle.zip", cwd=project.root)
        assert "scores 10.000" in cli("verify", tmp_path / "bundle.zip").stdout
        project.params(recordings={"runs": {"path": "../runs"}})
        assert list(totals(project).values()) == [55]


def test_the_tables_follow_the_output_of_another_stage_exactly(tmp_path):
    project = project_in(tmp_path)
    (tmp_path / "dvc.yaml").write_text(yaml.safe_dump({"stages": {"evaluate": {"cmd": "true", "outs": ["runs"]}}}))
    for command in ("git init", "dvc init", "dvc commit --force evaluate"):
        run(*command.split(), cwd=tmp_path)
    first = [Play(4, A), Play(4, B)]
    for plays, score in ((first, 100), ([Play(1, A)], 10), (first, 100)):
        shutil.rmtree(tmp_path / "runs")
        duck_run(tmp_path / "runs", plays)
        assert totals(project) == {"runs": score}


@pytest.mark.sampled
@pytest.mark.parametrize("seed", range(2))
def test_a_project_equals_a_fresh_one_on_the_same_files(tmp_path, seed):
    """Nothing is deleted or replaced by another play here, which is where history decides."""
    chance = Random(seed)
    write_games(tmp_path / "games")
    teams = [Team(tmp_path / writer, chance, writer, list(GAME_IDS)) for writer in WRITERS]
    params = {"environments": ["../games"], "recordings": {writer: {"path": f"../{writer}"} for writer in WRITERS}}
    edited, fresh = (QuickProject.make(tmp_path / name, **params) for name in ("edited", "fresh"))
    for _ in range(4):
        edited.pull()
        for team in teams:
            team.handle(HARMLESS, most=1)
    digests = []
    for project in (edited, fresh):
        project.build()
        digests.append({name: digest for name, digest in project.digests().items() if "pulls" not in name})
    assert digests[0] == digests[1]


def test_a_log_that_is_blanked_otherwise_is_the_same_play(tmp_path):
    write_games(tmp_path / "games")
    file = Play(3).save_with_thoughts(tmp_path / "runs")
    project = QuickProject.make(tmp_path / "p", environments=["../games"], recordings={"runs": {"path": "../runs"}})
    lines = read_lines(file)
    for thought in ('The secret: … and {"secret": null}', 'The secret: 3x3-pattern and {"secret": "door"}', "Another"):
        write_lines(file, [*lines, {"type": "analysis", "action_num": 14, "analysis_step": 9, "transcript": thought}])
        project.pull()
        assert len(project.paths()) == 1 + (thought == "Another")
