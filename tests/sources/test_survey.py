"""What a pull makes of local files that change."""

import gzip
import json
import shutil
from unittest import mock

import pytest

from arcledger.formats.inputs import zstd
from projects import QuickProject, copy_of_game
from standin import everything_written
from support import NEW, edited_json, record, run, winning


@pytest.fixture
def game(tmp_path):
    return copy_of_game(tmp_path / "games")


@pytest.fixture
def project(tmp_path, game):
    return QuickProject.make(tmp_path / "project", environments=["../games"])


def retitle(game, title):
    with edited_json(game / "metadata.json") as metadata:
        metadata["title"] = title


def clone_with_own_games(project, folder):
    """A teammate who got the store from DVC, and keeps the games in a folder of their own."""
    shutil.copytree(project.root.parent / "games", folder / "games")
    return QuickProject(shutil.copytree(project.root, folder / "project", ignore=shutil.ignore_patterns(".arcledger")))


@pytest.mark.parametrize("remembers", [True, False])
def test_a_clone_neither_undoes_nor_removes_the_code_that_a_teammate_pulled(tmp_path, project, game, remembers):
    project.pull()
    teammate = clone_with_own_games(project, tmp_path / "other")
    assert "Nothing new" in teammate.pull()
    for name in ("gt01.py", "extra.py"):
        (game / name).write_text("REVISED = True")
    project.pull()
    shutil.copytree(project.store.root, teammate.store.root, dirs_exist_ok=True)
    if not remembers:
        shutil.rmtree(teammate.root / ".arcledger")
    for _ in range(2):
        assert "Another clone has since changed or removed 1 file" in teammate.pull()
        assert teammate.store.history == project.store.history


@pytest.mark.parametrize("edit", ["change back", "delete"])
def test_deleting_the_caches_changes_no_result(tmp_path, project, game, edit):
    for title in ("first", "second"):
        retitle(game, title)
        project.pull()
    teammate = clone_with_own_games(project, tmp_path / "other")
    run("git", "init", teammate.root)
    teammate.pull()
    shutil.rmtree(teammate.root / ".arcledger")
    theirs = teammate.root.parent.joinpath("games", *NEW.split("-"))
    retitle(theirs, "first") if edit == "change back" else (theirs / "metadata.json").unlink()
    teammate.pull()
    first = next(entry.sha256 for entry in project.store.files if entry.kind == "metadata")
    assert teammate.store.history[-1].sha256 == (first if edit == "change back" else None)


def test_a_file_that_is_changed_back_is_news(tmp_path, project, game):
    for title in ("first", "second"):
        retitle(game, title)
        project.pull()
    teammate = clone_with_own_games(project, tmp_path / "other")
    teammate.pull()
    shutil.rmtree(project.root / ".arcledger")
    for clone in (project, teammate):
        retitle(clone.root.parent.joinpath("games", *NEW.split("-")), "first")
        assert "Pulled 1 file" in clone.pull()


def test_a_source_that_holds_the_project_does_not_pull_its_outputs(tmp_path):
    project = QuickProject.make(tmp_path / "project", recordings={"here": {"path": "."}, "above": {"path": ".."}})
    (project.root / "data").mkdir()
    (project.root / "data/own.jsonl").write_text("{}")
    project.pull()
    assert "Nothing new" in project.pull()
    assert project.paths() == ["data/own.jsonl", "project/data/own.jsonl"]


def source_changes(project):
    project.pull()
    return [item.path for item, problem in project.origin.problems if problem.code == "source-changed"]


def test_a_source_edited_under_one_game_id_is_noticed(tmp_path, project, game):
    source = game / "gt01.py"
    original = source.read_bytes()
    other = shutil.copytree(game, tmp_path / "games/as-served")
    (other / "gt01.py").write_bytes(original + b"# One version can have two sources.\n")
    assert source_changes(project) == []
    source.write_bytes(original.replace(b"\n", b"\r\n"))
    assert source_changes(project) == []
    source.write_bytes(original + b"EASIER = True\n")
    assert source_changes(project) == ["gt01/c0ffee02/gt01.py"]
    source.write_bytes(original)
    assert source_changes(project) == []


@pytest.mark.parametrize("name", ["gt01.py", "zz01.py"])  # Pulled before its metadata, and after it.
def test_a_source_that_comes_with_a_new_game_id_is_no_edit(project, game, name):
    source = (game / "gt01.py").rename(game / name)
    project.pull()
    source.write_text("SECOND = True")
    with edited_json(game / "metadata.json") as metadata:
        metadata["game_id"] = "gt01-v2"
    assert source_changes(project) == []
    source.write_text("THIRD = True")
    assert len(source_changes(project)) == 1


def test_a_cards_secrets_and_their_echoes_stay_out_of_the_store(tmp_path):
    _, card = record(tmp_path / "plays", winning(1), frames=False)
    echoes = {"note": "run with key-0123456789abcdef", "by": "ada", "word": "adaptive"}
    private = {"api_key": "key-0123456789abcdef", "user_name": "ada.lovelace", "user_id": "ada", "opaque": echoes}
    (tmp_path / "plays/scorecard.json").write_text(json.dumps(card.model_dump(mode="json") | private))
    project = QuickProject.make(tmp_path / "project", recordings={"plays": {"path": "../plays"}})
    project.pull()
    stored = everything_written(project.root / "data").decode()
    assert '"opaque": {"note": "run with …", "by": "ada", "word": "adaptive"}' in stored
    assert "lovelace" not in stored
    assert "key-0123" not in stored


def test_a_cut_off_compressed_recording_is_stored_as_far_as_it_goes(tmp_path):
    (file,), _ = record(tmp_path / "played", winning(2))
    (tmp_path / "cut.jsonl.gz").write_bytes(gzip.compress(file.read_bytes())[:-200])
    project = QuickProject.make(tmp_path / "project", recordings={"plays": {"path": "../cut.jsonl.gz"}})
    project.pull()
    (item,) = project.origin.inputs
    assert item.is_cut
    assert 0 < item.size < file.stat().st_size
    assert everything_written(project.store.root / "objects") == file.read_bytes()[: item.size]
    assert "Nothing new" in project.pull()


def test_a_teammates_pull_unpacks_no_original_unless_it_is_damaged(tmp_path, project):
    project.pull()
    teammate = QuickProject(
        shutil.copytree(project.root, tmp_path / "other/project", ignore=shutil.ignore_patterns(".arcledger"))
    )
    with mock.patch("arcledger.formats.inputs.decompressed", side_effect=AssertionError):
        teammate.pull()

    first, second = (teammate.root / "data/raw").rglob("*.zst")
    first.write_bytes(zstd.compress(zstd.decompress(first.read_bytes()), level=1) + zstd.compress(b""))
    teammate.pull()  # Another zstd may pack the same content differently.
    second.write_bytes(first.read_bytes())
    shutil.rmtree(teammate.root / ".arcledger")
    assert "does not match its hash" in teammate.pull(status=1)
