"""Commands on a build that is behind its sources, its parameters or the checked-out commit."""

import builtins
import io
import shutil
from unittest import mock

import pytest

from projects import revise, scripted_project
from scripted import GAME_IDS, A, Play
from support import cli, cli_rows, run

QUERY = "SELECT mean_score FROM agent_scores"
GATE = ("compare", "runs", "runs", "--max-drop", "1")


@pytest.fixture
def project(tmp_path):
    return scripted_project(tmp_path)


def said(project):
    return cli("sql", QUERY, cwd=project.root).stderr


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda project: Play(0).save(project.root.parent / "runs/second"), "the source runs, in second/aa01"),
        (lambda project: next(project.root.parent.glob("runs/first/*")).write_text(""), "the source runs, in first/"),
        (lambda project: revise(project.root.parent / "games", A, 9), "the source ../games, in aa01/v1/metadata.json"),
        (lambda project: project.params(score={"rules": "2026-01"}), "the parameters, in `score`"),
        (lambda project: project.params(groups={"runs": "first"}), "the parameters, in `groups`"),
        (lambda project: (Play(0).save(project.root.parent / "runs/second"), project.pull()), "what has been pulled"),
    ],
)
def test_a_command_says_so_and_a_gate_and_a_bundle_stop(project, change, words):
    assert said(project) == ""
    change(project)
    opened, real = [], io.open

    def noting(file, *arguments, **options):
        opened.append(str(file))
        return real(file, *arguments, **options)

    with mock.patch.object(io, "open", noting), mock.patch.object(builtins, "open", noting):
        (line,) = said(project).splitlines()
    assert words in line
    assert [file for file in opened if file.endswith(".jsonl")] == [str(project.store.index)] * sum(
        file.endswith("index.jsonl") for file in opened
    )
    assert any(file.endswith("params.yaml") for file in opened)
    for command in (GATE, ("bundle", "runs", "--output", "b.zip")):
        assert "Run `dvc repro`" in cli(*command, cwd=project.root, status=2).stderr
    project.build()
    assert said(project) == ""


def test_what_a_pull_would_pass_over_is_no_lag(project, tmp_path):
    (tmp_path / "runs/status.json").write_text("{}")
    project.params(recordings={"runs": {"path": "../runs", "exclude": ["scratch"]}})
    project.build()
    (tmp_path / "runs/status.json").write_text('{"step": 2}')
    Play(0).save(tmp_path / "runs/scratch")
    next(tmp_path.glob("runs/first/*")).unlink()
    project.params(report={"viewers": 0})
    assert said(project) == ""
    shutil.rmtree(project.root / ".arcledger")  # As in a fresh clone.
    assert said(project) == ""
    Play(0).save(tmp_path / "runs/second")
    assert "behind the source runs" in said(project)


def test_edited_parameters_change_no_answer_until_they_are_built(project):
    (project.root / "own").mkdir()
    (project.root / "own/mine.sql").write_text("SELECT mean_score FROM ref('agent_scores')")
    Play(2, A, pace=8).save(project.root.parent / "runs/second")
    project.params(extend={"tables": "own"})
    project.build()
    built = cli_rows("sql", "FROM mine", cwd=project.root)
    project.params(score={"rules": "2026-01"})
    assert cli_rows("sql", "FROM mine", "--games", ",".join(GAME_IDS), cwd=project.root) == built
    what_if = cli_rows("sql", "FROM mine", "--rules", "2026-01", cwd=project.root)
    project.build()
    assert cli_rows("sql", "FROM mine", cwd=project.root) == what_if != built


def test_a_refused_option_names_its_parameter_and_no_advice_suggests_one(project):
    assert "set `validate.resets` in params.yaml" in cli("score", "--resets", "auto", cwd=project.root, status=2).stderr
    assert "set a source's `agent` to '{folder}' in params.yaml" in cli("rank", cwd=project.root).stdout
    assert "add --agent '{folder}'" in cli("rank", "../runs", "--environments", "../games", cwd=project.root).stdout


def test_a_checkout_that_dvc_has_not_followed_and_an_excluded_play(project):
    run("git", "init", project.root)
    project.run("dvc", "init")
    project.repro()
    first = project.commit()
    excluded = Play(4, A).save(project.root.parent / "runs/second")
    project.repro()
    project.commit()
    project.params(recordings={"runs": {"path": "../runs", "exclude": [excluded.name]}})
    assert "Since the last build: 1 agent moved." in project.repro()
    assert cli("changes", cwd=project.root).stdout.startswith("1 agent moved.")
    project.commit()
    project.run("git", "checkout", first)
    assert "not those of the checked-out commit" in said(project)
