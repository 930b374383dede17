"""What a build publishes is its own, and sound."""

import shutil
import sys

import duckdb
import pandera.polars as pa
import polars as pl
import pytest

import arcledger
from arcledger.tables import steps
from arcledger_schemas.tables import TABLES
from projects import QuickProject, scripted_project
from scripted import Play
from support import cli

STEPS = "SELECT recording_hash, line FROM {} ORDER BY ALL"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return scripted_project(tmp_path_factory.mktemp("built"))


@pytest.fixture
def project(built, tmp_path):
    return QuickProject(shutil.copytree(built.root.parent, tmp_path / "copy") / "p")


def test_an_attached_ledger_and_an_open_one_have_their_own_steps(built, project):
    with arcledger.connect(project.root) as opened:
        before = opened.execute(STEPS.format("steps")).fetchall()
        Play(4).save(project.root.parent / "runs/second")
        project.build()
        assert opened.execute(STEPS.format("steps")).fetchall() == before
    with duckdb.connect(built.root / "data/arc.duckdb", read_only=True) as first:
        first.execute(f"ATTACH '{project.root}/data/arc.duckdb' AS b (READ_ONLY)")
        assert [len(first.execute(STEPS.format(name)).fetchall()) for name in ("steps", "b.steps")] == [26, 26 + 17]


def test_the_database_is_whole_by_itself_as_under_a_link_into_dvcs_cache(built, tmp_path):
    (tmp_path / "arc.duckdb").symlink_to(shutil.copy(built.root / "data/arc.duckdb", tmp_path / "5f0c"))
    with duckdb.connect(tmp_path / "arc.duckdb", read_only=True) as linked:
        assert linked.execute(STEPS.format("steps")).fetchall() == built.rows(STEPS.format("steps")) != []


@pytest.mark.parametrize("table", ["games", "runs", "steps"])
def test_a_rule_on_a_whole_table_fails_the_build(project, monkeypatch, table):
    class Planted(TABLES[table]):
        @pa.dataframe_check
        def has_one_row(cls, data):
            return data.lazyframe.select(pl.len() == 1)

    shutil.rmtree(project.root / "data/tables/steps.parquet")
    before = project.digests("tables")
    monkeypatch.setitem(TABLES, table, Planted)
    said = cli("stage", "tables", cwd=project.root, status=1).stderr
    assert f"the table {table} breaks its model" in said
    assert "has_one_row" in said
    assert project.digests("tables") == before


def test_a_build_runs_the_model_of_every_table(project, monkeypatch):
    checked = set()
    for module in (sys.modules["arcledger.tables.ledger"], steps):
        monkeypatch.setattr(module, "check_rows", lambda table, _rows: checked.add(table))
    shutil.rmtree(project.root / "data/tables")
    cli("stage", "tables", cwd=project.root)
    assert checked == set(TABLES)


def test_a_strict_failure_leaves_what_was_validated_as_it_was(project):
    before = project.digests("validated")
    Play(4).save(project.root.parent / "runs/first")
    (broken := project.root.parent / "runs/first" / Play(1).name()).write_text("broken\n")
    project.params(validate={"strict": True})
    project.pull()
    assert "Read 2 recordings" in cli("stage", "validate", cwd=project.root, status=1).stderr
    assert project.digests("validated") == before
    project.params(recordings={"runs": {"path": "../runs", "exclude": [broken.name]}})
    assert "Read 0 recordings" in project.build()
    assert project.rows("SELECT count(*) FROM runs") == [(3,)]


@pytest.mark.parametrize("lost", ["recordings/*.stretches.parquet", "buckets.parquet", "files.parquet"])
def test_validated_files_that_are_missing_are_asked_for(project, lost):
    min(project.root.glob(f"data/validated/{lost}")).unlink()
    assert "Run `dvc repro`" in cli("stage", "tables", cwd=project.root, status=1).stderr
