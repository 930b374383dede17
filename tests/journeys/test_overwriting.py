"""An output replaces or removes only what arcledger wrote, unless it is forced."""

import shutil
import zipfile
from pathlib import Path
from unittest import mock

import polars as pl
import pyarrow.parquet as pq
import pytest
from PIL import Image

from support import GAMES, UP, cli, cli_rows, edited_json, read_lines, record, winning, write_lines

MINE = b"my own work\n"


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    (file,), _ = record(tmp_path_factory.mktemp("plays"), [UP, *winning(2)])
    return file


def write(command, source, output, *options, status=0):
    return cli(command, source, "--environments", GAMES, "--output", output, *options, status=status).stderr


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def plant(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return files


def zip_with_a_manifest(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("manifest.json", '{"format": 1}')


@pytest.mark.parametrize(
    ("command", "name", "make_foreign"),
    [
        ("bundle", "a.zip", zip_with_a_manifest),
        ("export", "a.parquet", lambda file: pq.write_table(pq.read_table(file).slice(1), file, compression="zstd")),
        ("export", "a.parquet", lambda file: pl.read_parquet(file).head(3).write_parquet(file)),
        ("render", "a.png", lambda file: Image.new("P", (64, 64)).save(file)),
        ("render", "a.gif", lambda file: Image.new("P", (64, 64)).save(file)),
    ],
)
def test_a_file_is_replaced_only_if_it_is_ours_or_forced(play, tmp_path, command, name, make_foreign):
    output = tmp_path / name
    write(command, play, output)
    ours = output.read_bytes()
    write(command, play, output)
    for spoil in (make_foreign, lambda file: file.write_bytes(MINE)):
        spoil(output)
        theirs = output.read_bytes()
        assert "add --force" in write(command, play, output, status=2)
        assert contents(tmp_path) == {name: theirs}
    write(command, play, output, "--force")
    assert contents(tmp_path) == {name: ours}


@pytest.mark.parametrize(("command", "options"), [("trim", []), ("replay", []), ("replay", ["--as", "current"])])
def test_a_recording_is_replaced_only_if_it_is_ours_or_forced(play, tmp_path, command, options):
    write(command, play, tmp_path, *options)
    ((name, ours),) = contents(tmp_path).items()
    write(command, play, tmp_path, *options)
    shutil.copy(play, tmp_path / name)  # The toolkit's own file, which is no input here.
    assert "add --force" in write(command, play, tmp_path, *options, status=2)
    assert contents(tmp_path) == {name: play.read_bytes()}
    write(command, play, tmp_path, *options, "--force")
    assert contents(tmp_path) == {name: ours}


def test_a_recording_that_grew_replaces_its_restored_start_and_no_input_is_forced(play, tmp_path):
    lines, file = read_lines(play), tmp_path / "plays" / play.parent.name / play.name
    for count in (4, len(lines)):
        write("replay", write_lines(file, lines[:count]), tmp_path / "out")
    assert read_lines(tmp_path / "out" / play.parent.name / play.name) == lines
    original = file.read_bytes()
    (row,) = cli_rows("replay", file, "--environments", GAMES, "--output", tmp_path / "plays", "--force")
    assert Path(row["output"]).parent == file.parent
    assert file.read_bytes() == original


def test_a_report_removes_its_own_stale_files_and_no_others(play, tmp_path):
    write("report", play, tmp_path)
    (viewer,) = tmp_path.glob("runs/*")
    names = ("frames/1.png", "runs/0123456789abcdef-1.html", "games/ab.js", "agents/a.html", "assets/a.css", "CNAME")
    theirs = plant(tmp_path, dict.fromkeys(names, MINE) | {"runs/a-copy.html": viewer.read_bytes()})
    plant(tmp_path, {".draft-report/runs/of-a-killed-report.html": b""})
    for options in ([], ["--force"]):
        write("report", play, tmp_path, "--viewers", 0, *options)
        assert theirs.items() <= contents(tmp_path).items()
        assert not viewer.exists()
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("name", ["index.html", "assets/style.css"])
def test_a_report_replaces_an_edited_file_only_if_forced(play, tmp_path, name):
    write("report", play, tmp_path)
    ours = contents(tmp_path)
    edited = plant(tmp_path, {name: MINE + ours[name]})
    assert f"{name} exists" in write("report", play, tmp_path, status=2)
    assert contents(tmp_path) == ours | edited
    write("report", play, tmp_path, "--force")
    assert contents(tmp_path) == ours


def test_another_site_is_not_taken_for_a_report(play, tmp_path):
    theirs = plant(tmp_path, {"assets/viewer.js": MINE})
    assert "has no report's manifest" in write("report", play, tmp_path, status=2)
    assert contents(tmp_path) == theirs


@pytest.mark.parametrize("renames", [1, 3])
def test_an_interrupted_report_is_brought_up_to_date(play, tmp_path, renames):
    write("report", play, fresh := tmp_path / "fresh", "--viewers", 0)
    write("report", play, site := tmp_path / "site")
    theirs = plant(site, {"games/notes.html": MINE, "assets/mine.js": MINE})
    turns, rename = iter([True] * renames), Path.replace

    def rename_a_few(draft, target):
        if target.is_relative_to(site) and not next(turns, False):
            raise OSError("killed")
        return rename(draft, target)

    with mock.patch.object(Path, "replace", rename_a_few):
        assert "killed" in write("report", play, site, "--agent", "other", status=1)
    write("report", play, site, "--viewers", 0)
    assert contents(site) == contents(fresh) | theirs


def test_a_manifest_cannot_have_a_file_outside_its_folder_removed(play, tmp_path):
    write("report", play, site := tmp_path / "site")
    (tmp_path / "mine.html").write_bytes((site / "index.html").read_bytes())
    with edited_json(site / "assets/manifest.json") as manifest:
        manifest["files"] |= dict.fromkeys(
            ["../mine.html", str(tmp_path / "mine.html")], manifest["files"]["index.html"]
        )
    write("report", play, site)
    assert (tmp_path / "mine.html").exists()
