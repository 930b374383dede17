"""What `git add --all` takes after `arcledger init`."""

import json
import shutil

import pytest

from projects import QuickProject
from standin import KEY
from support import GAMES, ROOT, cli, copy_of_checkout, record, run, winning


def play_into(folder):
    (file,), card = record(folder, winning(1), frames=False)
    (file.parent / "result.json").write_text(json.dumps(card.model_dump(mode="json") | {"api_key": KEY}))
    return file


def repository(folder, files=()):
    run("git", "init", folder)
    for name, text in {"agent.py": "print('play')\n", **dict(files)}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    QuickProject(folder).commit()
    (folder / ".env").write_text(f"ARC_API_KEY={KEY}\n")
    return folder


def added(folder):
    """The files that git would commit, of which none may be a secret or a recording."""
    run("git", "add", "--all", cwd=folder)
    names = set(run("git", "ls-files", "-z", cwd=folder).stdout.split("\0")) - {""}
    assert not [name for name in names if name.endswith((".jsonl", ".zip")) or KEY in (folder / name).read_text()]
    return names


@pytest.mark.parametrize("files", [{}, {".gitignore": "# Mine\n*.log"}, {"params.yaml": "rate: 1\n"}])
def test_the_manuals_first_commit_has_no_recording_and_no_key(tmp_path, files):
    play_into(repository(tmp_path, files) / "recordings")
    assert "Added /recordings to .gitignore" in cli("init", ".", cwd=tmp_path).stderr
    play_into(tmp_path / "recordings")
    assert {"agent.py", ".gitignore", "params.yaml"} <= added(tmp_path)
    before = files.get(".gitignore", "").splitlines()
    assert (tmp_path / ".gitignore").read_text().splitlines() == [*before, ".env", "/recordings"]


def test_named_folders_files_and_archives_are_kept_out_and_so_is_a_later_source(tmp_path):
    folder = repository(tmp_path / "agent", {"runs [1]/.gitkeep": ""})
    play_into(folder / "runs [1]")
    play_into(tmp_path / "outside").rename(folder / "one play.jsonl")
    shutil.make_archive(folder / "people", "zip", tmp_path / "outside")
    (folder / "latest").symlink_to(play_into(folder / "linked").parent.parent)
    sources = [part for name in ("runs [1]", "one play.jsonl", "latest") for part in ("--recordings", name)]
    cli("init", "evals/ledger", *sources, "--humans", "people.zip", cwd=folder)
    (folder / "latest").unlink()
    assert {"runs [1]/.gitkeep", "evals/ledger/dvc.yaml"} <= added(folder)

    project = QuickProject(folder / "evals/ledger")
    play_into(folder / "nightly")
    project.params(recordings={"nightly": {"path": "../../nightly"}})
    assert "Added /nightly to ../../.gitignore" in project.pull()
    assert "Added" not in project.pull()
    assert "agent.py" in added(folder)


@pytest.mark.parametrize(("place", "source"), [(".", "."), ("evals/ledger", "evals"), (".", "data"), (".", "src")])
def test_a_source_that_holds_other_work_is_not_ignored_whole(tmp_path, place, source):
    play_into(repository(tmp_path) / source)
    theirs = {f"{source}/{name}".removeprefix("./") for name in ("new.py", "settings.json")}
    for name in theirs:
        (tmp_path / name).write_text("{}")
    cli("init", place, "--recordings", source, "--environments", GAMES, cwd=tmp_path)
    assert theirs <= added(tmp_path)
    project = QuickProject(tmp_path / place)
    play_into(tmp_path / source)
    project.repro("pull")
    assert f"{place}/dvc.lock".removeprefix("./") in added(tmp_path)


def test_what_git_tracks_stays_tracked_and_a_negated_line_is_respected(tmp_path):
    first = play_into(tmp_path / "recordings")
    repository(tmp_path, {".gitignore": ".env\n"})
    cli("init", ".", cwd=tmp_path)
    project, ignore = QuickProject(tmp_path), tmp_path / ".gitignore"
    assert ignore.read_text() == ".env\n"

    second = play_into(tmp_path / "recordings")
    project.pull()
    project.commit()
    tracked = project.run("git", "ls-files", "recordings").stdout
    assert (first.parent.name in tracked, second.parent.name in tracked) == (True, False)

    ignore.write_text(".env\n!/recordings\n")
    project.pull()
    assert ignore.read_text() == ".env\n!/recordings\n"


def test_the_demo_is_left_as_it_is(tmp_path):
    QuickProject(copy_of_checkout(tmp_path)).pull()
    assert (tmp_path / ".gitignore").read_text() == (ROOT / ".gitignore").read_text()
    untracked = run("git", "ls-files", "--others", "--exclude-standard", "data", cwd=tmp_path).stdout
    assert sorted(untracked.splitlines()) == sorted(run("git", "ls-files", "data", cwd=ROOT).stdout.splitlines())
