"""Each cache depends on the code and libraries that produce it, and on no others."""

import dataclasses
import shutil
from importlib.metadata import version

import pytest

from arcledger.runtime import caches

JOBS = {job.name: job for job in (caches.READING, caches.PLAYING, caches.PIPELINE)}


def keys():
    return {name: dataclasses.replace(job).key for name, job in JOBS.items()}


def changed_since(before):
    return {name for name, key in keys().items() if key != before[name]}


@pytest.fixture
def packages(tmp_path, monkeypatch):
    """A copy of the code, for the keys to be made from."""
    clutter = shutil.ignore_patterns("__pycache__")
    copies = {name: shutil.copytree(at, tmp_path / name, ignore=clutter) for name, at in caches._PACKAGES.items()}
    before = keys()
    monkeypatch.setattr(caches, "_PACKAGES", copies)
    assert keys() == before, "a key depends on where the code lies"
    return tmp_path


@pytest.mark.parametrize(
    ("file", "dropped"),
    [
        ("arcledger/report/assets/style.css", set()),
        ("arcledger/tables/sql/runs.sql", set()),
        ("arcledger/validate/reading.py", {"reading", "playing"}),
        ("arcledger/runtime/problems.py", {"reading", "playing"}),
        ("schemas/lines.py", {"reading", "playing"}),
    ],
)
def test_an_edit_drops_only_what_that_file_produced(packages, file, dropped):
    before = keys()
    (packages / file).write_text((packages / file).read_text() + "\n")
    assert changed_since(before) == dropped | {"pipeline"}


def test_another_engine_drops_the_verdicts_and_keeps_what_was_read(tmp_path, monkeypatch):
    def kept_file(job):
        return dataclasses.replace(job).cache_in(tmp_path) / "kept"

    before, verdict, recording = keys(), kept_file(caches.PLAYING), kept_file(caches.READING)
    verdict.touch()
    recording.touch()
    monkeypatch.setattr(caches, "version", lambda name: "99" if name == "arcengine" else version(name))
    assert changed_since(before) == {"playing", "pipeline"}
    assert (kept_file(caches.PLAYING).exists(), verdict.exists(), kept_file(caches.READING).exists()) == (
        False,
        False,
        True,
    )


@pytest.mark.parametrize("clutter", [".ipynb_checkpoints/lines-checkpoint.py", "._lines.py"])
def test_what_editors_leave_beside_the_code_drops_nothing(packages, clutter):
    before, file = keys(), packages / "arcledger/read" / clutter
    file.parent.mkdir(exist_ok=True)
    file.write_text("pass")
    assert changed_since(before) == set()
