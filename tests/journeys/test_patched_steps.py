"""A project's `steps` is patched, not rebuilt, and must still be what a rebuild would give."""

import shutil

import duckdb
import polars as pl
import pytest

from arcledger.validate import buckets
from projects import QuickProject, copy_of_game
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
        return database.execute(STEPS).fetchall(), project.digests("tables")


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
        project.build()
    assert state_of(project)[0] == rebuilt(project)[0]


def test_a_project_that_loses_every_recording_has_no_steps(project):
    project.params(recordings={"a": {"path": "../plays", "exclude": ["*"]}})
    project.build()
    assert state_of(project)[0] == []
    assert pl.read_parquet(project.root / "data/tables/steps.parquet").is_empty()


def test_files_that_someone_else_changed_are_written_anew(project):
    before = state_of(project)
    with duckdb.connect(project.root / "data/arc.duckdb") as database:
        database.execute("DROP TABLE steps")
    min((project.root / "data/tables/steps.parquet").iterdir()).write_bytes(b"")
    project.build()
    assert state_of(project) == before


def test_a_change_rewrites_only_its_own_part(project, tmp_path):
    def parts():
        return {file.name for file in (project.root / "data/tables/steps.parquet").iterdir()}

    record(tmp_path / "plays/second", *(winning(1) for _ in range(8)), frames=False)
    project.build()
    before = parts()
    record(tmp_path / "plays/third", winning(3), frames=False)
    project.build()
    assert len(parts() - before) == 1 < len(before)


def test_the_database_finds_its_steps_from_any_folder_after_a_move(project, tmp_path):
    rows = state_of(project)[0]
    data = project.root.rename(tmp_path / "it's [moved]") / "data"
    with duckdb.connect(data / "arc.duckdb", read_only=True) as database:
        assert database.execute(STEPS).fetchall() == rows != []
    data = data.rename(tmp_path / "data")
    with duckdb.connect() as database:
        database.execute(f"ATTACH '{data}/arc.duckdb' AS arc; USE arc")
        assert database.execute(STEPS).fetchall() == rows
