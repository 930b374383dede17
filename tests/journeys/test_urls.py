"""Sources that are URLs."""

import shutil
from pathlib import Path
from unittest import mock

import pytest

from arcledger.project.folders import Project
from arcledger.sources.pulling import pulling
from arcledger.sources.urls import pull_url
from projects import QuickProject
from standin import Site, serving
from support import GAMES, record, winning


def served(folder, layout):
    (file,), _ = record(folder / "played", winning(2), frames=False)
    return (Path(shutil.make_archive(folder / "plays", layout, folder / "played")) if layout else file).read_bytes()


def project_of(folder, url):
    return QuickProject.make(folder / "project", recordings={"far": {"path": url}}, environments=[str(GAMES)])


def fetch_what_is_due(project):
    with pulling(Project(project.root)) as pull:
        for name in pull.urls:
            assert pull_url(name, pull.project.params, pull.store, lambda _, attempt: attempt()).failures == []


@pytest.mark.parametrize(
    ("path", "layout", "name"),
    [
        ("/download?id=7", "zip", "download.zip"),
        ("/", "xztar", "far.tar"),
        ("/latest.jsonl", "tar", "latest.jsonl.tar"),
        ("/plays.zip", "gztar", "plays.zip.tar"),
        ("/plays.tgz", "gztar", "plays.tgz"),
        ("/download", None, "download"),
    ],
)
def test_an_archive_is_known_by_its_content(tmp_path, path, layout, name):
    site = Site({path: "/blob", "/blob": served(tmp_path, layout)})
    with serving(site) as url:
        project = project_of(tmp_path, url + path)
        for _ in range(2):
            fetch_what_is_due(project)
    assert site.take_counts() == {path: 1, "/blob": 1}
    assert [each.partition("/")[0] for each in project.paths()] == [name]
    project.build()
    assert project.rows("SELECT score FROM runs") == [(30,)]


@pytest.mark.parametrize("layout", ["zip", "gztar"])
def test_an_archive_that_was_stored_as_a_recording_is_fetched_again(tmp_path, layout):
    site = Site({"/download": served(tmp_path, layout)})
    with serving(site) as url:
        project = project_of(tmp_path, f"{url}/download")
        with mock.patch("arcledger.sources.urls._name_for", return_value="download"):
            fetch_what_is_due(project)
        assert project.paths() == ["download"]
        for _ in range(2):
            fetch_what_is_due(project)
    assert site.take_counts() == {"/download": 2}
    project.build()
    assert project.rows("SELECT score FROM runs") == [(30,)]
    assert project.rows("SELECT code FROM findings WHERE severity = 'error'") == []
