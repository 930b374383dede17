"""A ledger with history that follows the manual through a sweep, `exp apply`, `forget` and `gc`, and loses nothing."""

import re
import shlex
import shutil
from unittest import mock

import duckdb
import pytest

from arcledger.project import folders
from arcledger.project.committed import Commit
from projects import RELEASED_FORMATS, QuickProject, released_project
from scripted import A, B, Play, write_games
from support import DEMO, ROOT, cli, cli_rows, record, run, winning

GC = re.compile(r"dvc gc(?: --[a-z-]+)+")


def guids_at(project, revision):
    file = project.root.parent / "runs.parquet"
    Commit.find(folders.Project(project.root), revision).fetch({"data/tables/runs.parquet": file})
    return {guid for (guid,) in duckdb.execute("SELECT guid FROM read_parquet(?)", [str(file)]).fetchall()}


def guids(project):
    return {guid for (guid,) in project.rows("SELECT guid FROM runs")}


def test_nothing_is_lost_by_following_the_manual(tmp_path):
    def play(day):
        (file,), _ = record(root / "recordings" / day, winning(2), frames=False)
        return file.stem[-36:]

    shutil.copytree(DEMO, (root := tmp_path / "agent") / "data/demo")
    monday, tuesday = play("monday"), play("tuesday")
    cli("init", ".", "--environments", "data/demo/environment_files", cwd=root)
    project = QuickProject(root)
    project.pull()
    project.repro()
    project.run("dvc", "remote", "add", "--default", "team", tmp_path / "remote")
    recipe = (ROOT / "docs/guides/find-what-helped.md").read_text().partition("## Sweep a setting")[2].split("```")[1]
    for command in re.findall(r"^\$ (?!dvc repro)(.*)", recipe, re.MULTILINE):
        project.run("bash", "-c", command)

    unpulled, experiments = play("wednesday"), {}
    for name, clumsiness in ("tidy", 0.1), ("sloppy", 0.5):
        project.dvc("exp", "run", "--name", name, "--temp", "-S", f"agent.clumsiness={clumsiness}")
        experiments[name] = guids_at(project, name)
        assert len(experiments[name] - {monday, tuesday, unpulled}) == len(experiments[name]) - 3 == 6

    project.dvc("exp", "run", "--name", "cheerful", "--temp", "-S", "agent.mood=cheerful")
    rows = cli_rows("rank", "--experiments", "--against", "sloppy", cwd=root)
    verdicts = {row["agent"]: (row["verdict"], row["is_leader"]) for row in rows if row["passes"] == 6}
    expected = {"tidy": ("better", True), "sloppy": ("reference", False), "cheerful": ("unclear", False)}
    assert verdicts == {f"sweep@{name}": each for name, each in expected.items()}
    assert len(rows) == 6  # Each of the ledger's own three days stands once.
    assert "B is better" in cli("compare", "sweep@sloppy", "sweep@tidy", "--games", "gt01", cwd=root).stderr
    assert "Both sides hold 2 plays" in cli("compare", "@HEAD", "@tidy", cwd=root).stderr

    committed = play("thursday")
    project.repro()
    project.commit()
    uncommitted = play("friday")
    project.repro()
    shutil.rmtree(root / "recordings/thursday")  # From here on, the store has the only copies.
    shutil.rmtree(root / "recordings/friday")
    (root / "data/tables/.DS_Store").write_text("Finder was here")
    for name in ("sloppy", "tidy"):
        project.dvc("exp", "apply", name)
    project.run("dvc", "gc", "--all-commits", "--all-experiments", "--force")
    assert "Brought back" in project.repro()
    assert guids(project) == experiments["tidy"] | {committed, uncommitted}
    assert "Brought back" not in project.repro()

    said = cli("forget", "recordings/monday", "--yes", cwd=root).stderr
    project.commit()
    project.dvc("push")
    printed = GC.findall(said + "".join(page.read_text() for page in sorted(ROOT.glob("docs/*/*.md"))))
    assert len(set(printed)) == 3
    for command in dict.fromkeys(printed):
        project.run(*shlex.split(command), "--force")
    assert guids_at(project, "HEAD") == experiments["tidy"] - {monday} | {committed, uncommitted}
    assert {name: guids_at(project, name) for name in experiments} == experiments
    cli("verify", cwd=root)


def make_an_output(project, folder):
    """As DVC leaves it, once a stage has emptied the folder."""
    shutil.rmtree(folder)
    if not (project.root / ".dvc").exists():
        project.run("dvc", "init", "--no-scm")
    folder.mkdir()
    for name, stage in {
        "dvc.yaml": f"  play:\n    cmd: play\n    outs:\n    - {folder}:\n        cache: false\n",
        "dvc.lock": f"  play:\n    cmd: play\n    outs:\n    - {{path: {folder}, hash: md5, md5: {'a' * 32}.dir}}\n",
    }.items():
        text = (project.root / name).read_text() if (project.root / name).exists() else "schema: '2.0'\nstages:\n"
        (project.root / name).write_text(text.replace("stages:\n", f"stages:\n{stage}", 1))


@pytest.mark.parametrize("store_format", RELEASED_FORMATS)
def test_what_a_source_held_before_it_became_an_output_stays(tmp_path, store_format):
    project = released_project(tmp_path, store_format)
    before = guids(project)
    make_an_output(project, tmp_path / "plays")
    for levels in (1, 2):
        shutil.rmtree(tmp_path / "plays", ignore_errors=True)
        (file,), _ = record(tmp_path / "plays", winning(levels))
        project.build()
        assert guids(project) == before | {file.stem[-36:]}
        if (project.root / ".git").exists():
            project.commit()


@pytest.fixture
def ledger(tmp_path):
    write_games(tmp_path / "games")
    Play(1, A).save(tmp_path / "runs/first")
    cli("init", tmp_path / "p", "--recordings", tmp_path / "runs", "--environments", tmp_path / "games")
    project = QuickProject(tmp_path / "p")
    project.pull()
    project.repro("validate")
    project.commit()
    return project


def pull_and_delete(project, name):
    Play(2, B).save(folder := project.root.parent / "runs" / name)
    project.repro("validate")
    shutil.rmtree(folder)


def folders_in(project):
    return sorted(path.partition("/")[0] for path in project.paths())


def test_a_commit_that_rolls_the_store_back_loses_nothing_in_any_clone(ledger, tmp_path):
    ledger.run("dvc", "remote", "add", "--default", "team", tmp_path / "remote")
    pull_and_delete(ledger, "second")
    ledger.commit()
    ledger.run("dvc", "push", "pull", "validate")
    ledger.run("git", "checkout", "HEAD~1", "--", "dvc.lock")
    ledger.run("dvc", "checkout", "--force", "pull", "validate")
    ledger.commit()
    ledger.run("dvc", "push", "pull", "validate")
    run("git", "clone", ledger.root, tmp_path / "clone")
    clone = QuickProject(tmp_path / "clone")
    clone.run("dvc", "pull", "pull")
    for project in (ledger, clone):
        assert "Brought back 1 file" in project.pull()
        assert folders_in(project) == ["first", "second"]


def test_commits_whose_data_is_gone_stop_no_build_that_has_their_files(ledger):
    ledger.run("git", "checkout", "-b", "other")
    pull_and_delete(ledger, "theirs")
    ledger.commit()
    ledger.run("git", "checkout", "-")
    ledger.run("dvc", "checkout", "--force", "pull", "validate")
    pull_and_delete(ledger, "ours")
    ledger.commit()
    ledger.run("git", "merge", "other", status=1)
    cli("merge", cwd=ledger.root)
    ledger.repro("validate")
    ledger.commit()
    for gone in (".dvc/cache", ".git/arcledger"):
        shutil.rmtree(ledger.root / gone)
    with mock.patch.object(Commit, "fetch", side_effect=AssertionError):
        assert ledger.pull() == "Nothing new to pull.\n"
    assert folders_in(ledger) == ["first", "ours", "theirs"]


def test_a_stage_with_a_folder_of_its_own_is_followed(ledger):
    (ledger.root / "agent").mkdir()
    ledger.run(
        "dvc",
        "stage",
        "add",
        "--name",
        "play",
        "--wdir",
        "agent",
        "--outs",
        "sweep",
        "--always-changed",
        "cp -r ../../next sweep",
    )
    ledger.params(recordings={"sweep": {"path": "agent/sweep"}})
    for levels in (1, 4):
        shutil.rmtree(ledger.root.parent / "next", ignore_errors=True)
        (play := Play(levels)).save(ledger.root.parent / "next" / play.guid)
        ledger.repro("play")
        ledger.pull()
        assert folders_in(ledger) == [play.guid]
