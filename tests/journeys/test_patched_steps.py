"""A project's `steps` is patched, not rebuilt, and must still be what a rebuild would give."""

import shutil
from unittest import mock

import duckdb
import polars as pl
import pytest

import arcledger
from arcledger.tables import parquet, steps
from arcledger.validate import buckets
from projects import QuickProject, copy_of_game
from scripted import Play
from support import record, winning

STEPS = "FROM steps ORDER BY recording_hash, line"


@pytest.fixture
def project(tmp_path):
    copy_of_game(tmp_path / "games")
    record(tmp_path / "plays/first", winning(), winning(1), winning(2), frames=False)
    made = QuickProject.make(tmp_path / "p", environments=["../games"], recordings={"a": {"path": "../plays"}})
    made.build()
    return made


def state_of(project):
    with duckdb.connect(project.root / "data/arc.duckdb", read_only=True) as database:
        return database.execute(STEPS).fetchall(), (project.root / "data/tables/steps.parquet").read_bytes()


def rebuilt(project):
    for made in (".arcledger", "data/tables", "data/validated"):
        shutil.rmtree(project.root / made)
    (project.root / "data/arc.duckdb").unlink()
    project.build()
    return state_of(project)


def test_added_and_excluded_recordings_give_what_a_rebuild_does(project, tmp_path):
    before = state_of(project)
    record(tmp_path / "plays/second", winning(3), frames=False)
    project.build()
    assert len(state_of(project)[0]) > len(before[0])
    project.params(recordings={"a": {"path": "../plays", "exclude": ["first"]}})
    project.build()
    patched = state_of(project)
    assert len({row[0] for row in patched[0]}) == 1
    assert patched == rebuilt(project)


def test_a_large_projects_methods_give_the_same_steps(project, tmp_path, monkeypatch):
    record(tmp_path / "plays/second", winning(3), frames=False)
    with monkeypatch.context() as large:
        large.setattr(buckets, "_MOST_STEPS", 1)
        large.setattr(steps, "_MOST_STEPS_JOINED_ASIDE", 1)
        project.build()
    assert state_of(project) == rebuilt(project)


def test_a_project_that_loses_every_recording_has_no_steps(project):
    project.params(recordings={"a": {"path": "../plays", "exclude": ["*"]}})
    project.build()
    assert state_of(project)[0] == []
    assert pl.read_parquet(project.root / "data/tables/steps.parquet").is_empty()


def test_files_that_someone_else_changed_are_written_anew(project):
    before = state_of(project)
    with duckdb.connect(project.root / "data/arc.duckdb") as database:
        database.execute("DELETE FROM steps WHERE line > 2")
    (project.root / "data/tables/steps.parquet").write_bytes(b"")
    project.build()
    assert state_of(project) == before


def test_steps_written_in_slices_are_the_same_rows(tmp_path, monkeypatch):
    for number in range(5):
        Play(2, route=number).save(tmp_path / "run", "benchmarking")
    whole = arcledger.load(tmp_path).execute(STEPS).fetchall()
    monkeypatch.setattr(parquet, "_SORTED_TEXT_BYTES", 1)
    with mock.patch.object(parquet, "concatenate", wraps=parquet.concatenate) as joined:
        assert arcledger.load(tmp_path).execute(STEPS).fetchall() == whole
    assert len(joined.call_args.args[0]) == 5
