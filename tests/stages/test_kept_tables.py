"""A build works out again only the recordings that a change touches."""

import sys
from unittest import mock

import pytest

from arcledger.tables import kept, publish
from projects import revise, scripted_project
from scripted import A, B, Play
from support import cli


@pytest.fixture
def project(tmp_path):
    return scripted_project(tmp_path)


def test_a_change_is_worked_out_for_the_recordings_that_it_touches(project, tmp_path, monkeypatch):
    seen, end = [], kept.KeptLedger.__exit__
    monkeypatch.setattr(
        kept.KeptLedger, "__exit__", lambda self, *how: (seen.append(self.worked_out), end(self, *how))[1]
    )
    revise(tmp_path / "games", A, 3)
    project.build()
    Play(1, B).save(tmp_path / "runs/second")
    project.build()
    # A recording is counted again with the others of its bucket, whose hashes share their first five bits.
    hashes = project.rows("SELECT recording_hash FROM runs ORDER BY levels_completed")
    bucket = len([each for (each,) in hashes if int(each[:2], 16) >> 3 == int(hashes[0][0][:2], 16) >> 3])
    project.params(score={"rules": "2026-03"})
    project.build()
    assert seen == [{"counts": 0, "levels": 1}, {"counts": bucket, "levels": bucket}, {"counts": 0, "levels": 3}]


@pytest.mark.parametrize(
    "harm", [lambda content: content[:5_000], lambda content: content[:12_288] + bytes(len(content))]
)
@pytest.mark.parametrize("name", ["kept.duckdb", "blank.duckdb", "shapes.msgpack"])
def test_what_was_kept_may_be_damaged(project, harm, name):
    before = project.digests()
    (file,) = project.root.glob(f".arcledger/cache/*/*/{name}")
    file.write_bytes(harm(file.read_bytes()))
    project.build()
    assert project.digests() == before
    assert project.rows("SELECT count(*) FROM runs") == [(2,)]


@pytest.mark.parametrize("lost", ["recordings/*", "recordings/*.stretches.parquet", "buckets.parquet", "files.parquet"])
def test_validated_files_that_are_missing_are_asked_for(project, lost):
    min(project.root.glob(f"data/validated/{lost}")).unlink()
    assert "Run `dvc repro`" in cli("stage", "tables", cwd=project.root, status=1).stderr


def test_rows_that_were_worked_out_but_never_checked_are_not_kept(project, tmp_path, monkeypatch):
    revise(tmp_path / "games", A, 3)
    with monkeypatch.context() as patch:
        patch.setattr(publish, "check_references", mock.Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            project.build()
    assert list(project.root.glob(".arcledger/cache/*/*/kept.duckdb")) == []
    project.build()
    assert project.rows(f"SELECT baseline_actions FROM level_scores WHERE game_id = '{A}' AND level = 1") == [(3,)]


def test_a_rebuild_needs_no_pandera(project):
    before = project.digests()
    stage = "import sys; sys.modules['pandera'] = None; from arcledger.cli import main; main()"
    project.run(sys.executable, "-c", stage, "stage", "tables")
    assert project.digests() == before
