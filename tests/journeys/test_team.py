"""A ledger in the agent's own repository, kept by two people."""

import hashlib
import shutil

import pytest

from arcledger.store import originals
from projects import RELEASED_FORMATS, QuickProject, copy_of_game, released_project
from scripted import A, B, C, Play, write_games
from support import NEW, Project, cli, edited_json, record, run, winning

OWN_PIPELINE = {
    "dvc.yaml": "stages:\n  train:\n    cmd: echo 1 > model.txt\n    outs: [model.txt]\n",
    "params.yaml": "rate: 0.1\n",
}


def agent_repository(folder, files, has_dvc):
    run("git", "init", "--initial-branch", "main", folder)
    repository = Project(folder)
    for name, text in (
        {"agent.py": "print('play')\n", ".gitignore": "recordings/\nenvironment_files/\n.env\n"} | files
    ).items():
        (folder / name).write_text(text)
    if has_dvc:
        repository.run("dvc", "init")
    repository.commit()
    return repository


@pytest.mark.parametrize(
    ("folder", "files", "has_dvc", "root"),
    [(".", {}, False, "."), ("evals/ledger", {}, False, "evals/ledger"), (".", OWN_PIPELINE, True, "ledger")],
)
def test_a_ledger_moves_into_a_repository_and_changes_none_of_its_files(tmp_path, folder, files, has_dvc, root):
    repository = agent_repository(tmp_path / "agent", files, has_dvc)
    game = copy_of_game(repository.root / "environment_files")
    record(repository.root / "recordings", winning(1), frames=False)
    options = "--recordings", "recordings", "--environments", "environment_files"
    advice = cli("init", folder, *options, cwd=repository.root).stderr
    assert advice.endswith("Next: dvc repro\n" if root == "." else f"Next: cd {root} && dvc repro\n")
    project = QuickProject(repository.root / root)
    project.repro("tables")
    changed = repository.run("git", "diff", "--numstat", "--diff-filter=MD", "HEAD").stdout
    assert changed.split()[1:] == (["0", ".dvcignore"] if has_dvc else [])  # It only gains lines.
    assert list(repository.root.rglob(".git")) == [repository.root / ".git"]
    assert project.run("dvc", "config", "core.analytics").stdout == "false\n"
    repository.commit()
    assert ".arcledger" not in repository.run("git", "ls-files").stdout

    with edited_json(game / "metadata.json") as metadata:
        metadata["baseline_actions"][0] -= 1
    project.build()
    start = repository.root if root == "ledger" else project.root / "data"
    assert "changed 1 baseline" in cli("changes", cwd=start).stdout
    assert "exists already" in cli("init", folder, cwd=repository.root, status=2).stderr


def test_two_clones_pull_and_merge(tmp_path):
    shared = agent_repository(tmp_path / "shared", OWN_PIPELINE, has_dvc=True)
    shared.run("dvc", "remote", "add", "--default", "team", tmp_path / "remote")
    copy_of_game(shared.root / "environment_files")
    record(shared.root / "recordings", winning(1), frames=False)
    cli("init", ".", cwd=shared.root)

    def publish(project):
        project.pull()
        project.repro()
        project.commit()
        project.run("dvc", "push", "dvc.yaml")

    publish(QuickProject(shared.root / "ledger"))
    ada, bob = (QuickProject(tmp_path / name / "ledger") for name in ("ada", "bob"))
    for clone, levels in ((ada, 2), (bob, 3)):
        run("git", "clone", shared.root, clone.root.parent)
        clone.run("dvc", "pull", "dvc.yaml")
        assert clone.repro().count("didn't change, skipping") == 3
        game = copy_of_game(clone.root.parent / "environment_files")
        record(clone.root.parent / "recordings", winning(levels), frames=False)
        write_games(clone.root.parent / "environment_files", ["both-v1"], [levels])
    with edited_json(game / "metadata.json") as revised:
        revised["baseline_actions"][0] -= 1
    with (bob.root / "dvc.yaml").open() as file:
        stages = file.read().replace(
            "stages:\n", "stages:\n  note:\n    cmd: echo 1 > note.txt\n    outs: [note.txt]\n"
        )
    (bob.root / "dvc.yaml").write_text(stages)
    publish(bob)
    assert "Read 1 recording; 1 more needed no reading" in ada.repro()  # That one came from the remote.
    ada.commit()

    # Each merges the other's commit at the same time, so the two unions are made in opposite orders.
    for clone, other in ((ada, bob), (bob, ada)):
        clone.run("git", "fetch", other.root.parent, "main")
    for clone in (ada, bob):
        assert "CONFLICT" in clone.run("git", "merge", "FETCH_HEAD", status=1).output
    before = bob.digests("raw")
    assert "dvc push" in cli("merge", cwd=bob.root, status=1).stderr
    assert bob.digests("raw") == before
    for clone in (ada, bob):
        output = cli("merge", cwd=clone.root.parent).stderr
        assert output.count("Both sides changed") == 1
        assert "Both sides changed both/v1/metadata.json in ../environment_files" in output
        assert clone.run("git", "ls-files", "--unmerged").stdout == ""
        assert "note.txt" in (clone.root / "dvc.lock").read_text()
        assert "Nothing new to pull" in clone.repro()
        clone.commit()
        if clone is ada:
            ada.run("dvc", "push", "dvc.yaml", "--all-commits")

    assert ada.digests("tables", "raw") == bob.digests("tables", "raw")
    assert ada.rows("SELECT levels_completed FROM runs ORDER BY 1") == [(1,), (2,), (3,)]
    assert ada.rows(f"SELECT baseline_actions FROM games WHERE game_id = '{NEW}'") == [(revised["baseline_actions"],)]
    assert "git is not merging" in cli("merge", cwd=ada.root, status=2).stderr

    # A third clone only fast-forwards, and still gets the same tables.
    third = QuickProject(shared.root / "ledger")
    third.run("git", "pull", ada.root.parent, "main")
    cli("merge", cwd=third.root)
    third.repro()
    assert third.digests("tables", "raw") == ada.digests("tables", "raw")


@pytest.mark.parametrize("store_format", RELEASED_FORMATS)
def test_branches_of_an_earlier_release_merge_in_either_order(tmp_path, store_format):
    projects = [released_project(tmp_path / name, store_format, renews=False) for name in ("main", "other")]
    projects[1].run("git", "checkout", "other")
    projects[1].run("dvc", "checkout", "pull")
    for project, branch in zip(projects, ("other", "main"), strict=True):
        shutil.rmtree(project.root.parent / "plays")
        project.run("git", "merge", branch, status=1)
        assert "Took 1 file" in cli("merge", cwd=project.root).stderr
        cli("renew", cwd=project.root)
        project.repro("tables")
        assert project.rows("SELECT count(*) FROM runs") == [(3,)]
    assert projects[0].digests("tables", "raw") == projects[1].digests("tables", "raw")


def test_a_merge_takes_no_original_that_does_not_match_its_hash(tmp_path):
    project = released_project(tmp_path)
    stored = {file.read_bytes() for file in (project.root / "data/raw").rglob("*.zst")}
    for file in (project.root / ".dvc/cache/files").glob("*/*/*"):
        if (content := file.read_bytes()).startswith(b"\x28\xb5\x2f\xfd") and content not in stored:
            file.chmod(0o644)
            file.write_bytes(min(stored))
            file.chmod(0o444)
    before = project.digests("raw")
    assert "does not match its hash" in cli("merge", "other", cwd=project.root, status=1).stderr
    assert project.digests("raw") == before
    assert "git knows no commit" in cli("merge", "nowhere", cwd=project.root, status=2).stderr


def test_two_plays_under_one_path_both_count_after_a_merge(tmp_path):
    cli("init", tmp_path / "project", "--environments", write_games(tmp_path / "games"))
    project = QuickProject(tmp_path / "project")
    runs = project.root / "recordings/duck"

    def pull_and_commit(*plays):
        shutil.rmtree(runs, ignore_errors=True)
        for play in plays:
            play.save(runs / "artifacts", "duck")
        project.pull()
        project.repro("tables")
        project.commit()

    runs.parent.mkdir(exist_ok=True)
    pull_and_commit()
    project.run("git", "branch", "other")
    pull_and_commit(Play(4, A), Play(2, B))
    project.run("git", "branch", "first")
    project.run("git", "checkout", "other")
    project.run("dvc", "checkout", "--force", "pull")
    pull_and_commit(Play(1, A), Play(1, C))
    project.run("git", "merge", "first", status=1)
    assert "Both sides changed" not in cli("merge", cwd=project.root).stderr
    assert "Nothing new" in project.repro("tables")
    assert project.rows("SELECT games, score FROM scorecard_scores ORDER BY score") == [(2, 10), (2, 65)]


def commit_pull(project):
    project.pull()
    project.repro("pull")
    return project.commit()


@pytest.fixture
def packed(tmp_path, monkeypatch):
    """A project with one pack, and a commit on another branch that has a second."""
    monkeypatch.setattr(originals, "_MOST_LOOSE", 2)
    write_games(tmp_path / "games", [A])
    for levels in range(3):
        Play(levels).save(tmp_path / "runs")
    cli("init", "p", "--recordings", "runs", "--environments", "games", cwd=tmp_path)
    project = QuickProject(tmp_path / "p")
    first = commit_pull(project)
    added = [Play(4, pace=pace).save(tmp_path / "runs") for pace in range(4, 8)]
    second = commit_pull(project)
    for file in added:
        file.unlink()
    project.run("git", "checkout", "-b", "other", first)
    project.run("dvc", "checkout", "--force", "data/raw")
    return project, second


def test_packed_originals_are_merged_and_forgotten(packed, tmp_path):
    project, second = packed
    cli("merge", second, cwd=project.root)
    commit_pull(project)
    assert [len(list(project.root.glob(f"data/raw/{each}"))) for each in ("packs/*", "objects/*/*")] == [2, 0]

    sha256 = hashlib.sha256(min((tmp_path / "runs").iterdir()).read_bytes()).hexdigest()
    cli("forget", sha256, "--yes", cwd=project.root)
    assert project.rows("SELECT count(*) FROM runs") == [(6,)]
    assert not any(f"{sha256}.zst".encode() in pack.read_bytes() for pack in project.root.glob("data/raw/packs/*"))
    assert "The hashes match 7 originals" in cli("verify", cwd=project.root).stdout


def test_a_merge_does_without_a_pack_that_is_gone_and_not_needed(packed, tmp_path):
    project, second = packed
    (pack,) = project.root.glob("data/raw/packs/*")
    md5 = hashlib.md5(pack.read_bytes()).hexdigest()
    cli("forget", min((tmp_path / "runs").iterdir()), "--yes", cwd=project.root)
    project.commit()
    (project.root / f".dvc/cache/files/md5/{md5[:2]}/{md5[2:]}").unlink(missing_ok=True)
    cli("merge", second, cwd=project.root)
    project.build()
    assert project.rows("SELECT count(*) FROM runs") == [(6,)]
