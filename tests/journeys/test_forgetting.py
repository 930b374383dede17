"""What `forget` takes, what it spares, and what stays out afterwards."""

import shutil
from unittest import mock

import pytest

from projects import QuickProject
from scripted import A, B, Play, write_games, write_json
from support import cli, cli_rows, read_lines, write_lines


@pytest.fixture
def project(tmp_path):
    write_games(tmp_path / "games")
    (tmp_path / "runs").mkdir()
    return QuickProject.make(tmp_path / "project", environments=["../games"], recordings={"runs": {"path": "../runs"}})


def forget(project, *names, status=0):
    with mock.patch("arcledger.cli.projects.dvc"):  # The journeys run DVC.
        return cli("forget", *names, "--yes", cwd=project.root, status=status).stderr


def stored_paths(project):
    originals = {file.stem for file in project.store.root.rglob("*.zst")}
    return sorted({entry.path for entry in project.store.files if entry.sha256 in originals and entry.source_key})


@pytest.mark.parametrize("name", ["a/x.jsonl", "runs/a/x.jsonl", "../runs/a/x.jsonl", "a", "hash"])
def test_a_play_goes_with_its_earlier_contents_and_its_copies(project, tmp_path, name):
    lines, kept = Play(3).lines(), Play(1, B).save(tmp_path / "runs")
    for state in (lines[:4], lines):
        write_lines(tmp_path / "runs/a/x.jsonl", state)
        write_lines(tmp_path / "runs/ab/y.jsonl", lines[:6])
        project.pull()
    newest = [entry.sha256 for entry in project.store.files if entry.path == "a/x.jsonl"][-1]
    assert "erases 3 originals" in forget(project, newest[:12] if name == "hash" else name)
    project.build()
    assert stored_paths(project) == [kept.name]
    assert project.rows("SELECT score FROM scorecard_scores") == [(10,)]


def test_a_name_that_fits_nothing_erases_nothing(project, tmp_path):
    file = Play(1).save(tmp_path / "runs")
    project.pull()
    assert "holds nothing under mistyped" in forget(project, file, "mistyped", status=2)
    assert stored_paths(project) == [file.name]


def test_a_duck_log_stays_out_as_it_grows_and_another_play_of_its_name_comes_in(project, tmp_path):
    def save(folder, *thoughts):
        lines = read_lines(play.save_with_thoughts(tmp_path / "runs" / folder))
        more = [{"type": "analysis", "action_num": 14, "analysis_step": 2, "transcript": each} for each in thoughts]
        return write_lines(tmp_path / "runs" / folder / play.name("duck"), lines + more)

    play = Play(3, A)
    play.save_viewer_data(tmp_path / "runs/duck")
    file = save("duck", "private")
    project.pull()
    forget(project, file)
    save("duck", "private", "and more")
    save("begun")
    assert "Left out 2 files" in project.pull()
    assert stored_paths(project) == []
    save("begun", "public")
    project.pull()
    assert stored_paths(project) == [f"begun/{file.name}"]


def cached(project):
    return list(project.root.glob(".arcledger/cache/**/*.zst"))


def save_log(project, tmp_path):
    """What a mapping makes of it is cached."""
    (project.root / "m.sql").write_text("SELECT text AS game, [4] AS level_actions, 1 AS levels_completed FROM files")
    project.params(recordings={"runs": {"path": "../runs", "mapping": "m.sql", "match": "*.txt"}})
    (file := tmp_path / "runs/monday.txt").write_text(A)
    return file


def test_a_teammates_caches_lose_it_too(project, tmp_path):
    file = save_log(project, tmp_path)
    project.build()
    teammate = QuickProject(shutil.copytree(project.root, tmp_path / "teammate"))
    assert cached(teammate)
    forget(project, file)
    shutil.copy(project.store.index, teammate.store.index)
    teammate.pull()
    assert stored_paths(teammate) == []
    assert not cached(teammate)


def test_what_an_older_branch_put_into_the_caches_is_lost_again(project, tmp_path):
    file = save_log(project, tmp_path)
    project.build()
    older = shutil.copytree(project.store.root, tmp_path / "older")
    forget(project, file)
    newer = project.store.root.rename(tmp_path / "newer")
    older.rename(project.store.root)
    project.build()
    assert cached(project)
    shutil.rmtree(project.store.root)
    newer.rename(project.store.root)
    project.pull()
    assert not cached(project)


def test_verify_names_a_stored_credential_and_forgetting_it_keeps_the_play(project, tmp_path, monkeypatch):
    lines = Play(3).lines()
    lines[1]["data"]["action_input"]["reasoning"] = "my key is 0b5e55ed40008000"
    write_lines(tmp_path / "runs/x.jsonl", lines)
    write_json(tmp_path / "runs/run_config.json", {"model": "m"})
    project.build()
    before = project.digests("raw")
    monkeypatch.setenv("ARC_API_KEY", "0b5e55ed40008000")

    def leaks():
        return [
            row["message"] for row in cli_rows("verify", cwd=project.root, status=1) if row["check"] == "credentials"
        ]

    (message,) = leaks()
    assert message.startswith("x.jsonl in runs holds a credential")
    assert project.digests("raw") == before
    forget(project, message.removesuffix("`.").split()[-1])
    project.build()
    assert leaks() == []
    assert project.rows("SELECT score FROM scorecard_scores") == [(60,)]


@pytest.mark.parametrize("is_pulled_later", [False, True])
def test_another_evaluation_keeps_its_settings_unless_their_hash_is_named(project, tmp_path, is_pulled_later):
    def evaluate(day, levels):
        Play(levels).save(tmp_path / "runs" / day)
        write_json(tmp_path / "runs" / day / "run_config.json", {"model": "m"})
        (tmp_path / "runs" / day / "git_info.txt").write_text("commit: 1a2b3c4")
        project.build()

    evaluate("monday", 1)
    if not is_pulled_later:
        evaluate("tuesday", 3)
    said = forget(project, "monday")
    assert ("runs/tuesday/git_info.txt has the same bytes, and keeps them" in said) != is_pulled_later
    assert (stored_paths(project) == []) == is_pulled_later
    evaluate("tuesday", 3) if is_pulled_later else project.build()
    query = 'SELECT score, model, "commit" FROM scorecard_scores'
    assert project.rows(query) == [(60, "m", "1a2b3c4")]
    assert project.rows("SELECT DISTINCT split_part(path, '/', 1) FROM pulls WHERE source = 'runs'") == [("tuesday",)]

    ((sha256,),) = project.rows("SELECT sha256 FROM pulls WHERE path = 'tuesday/git_info.txt'")
    forget(project, sha256)
    project.build()
    assert project.rows(query) == [(60, "m", None)]


def test_a_summary_with_the_bytes_of_a_forgotten_one_stays(project, tmp_path):
    shutil.copy(save_log(project, tmp_path), tmp_path / "runs/tuesday.txt")
    project.build()
    forget(project, "monday.txt")
    project.build()
    assert project.rows("SELECT path LIKE 'tuesday.txt%' FROM runs") == [(True,)]
