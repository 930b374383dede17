"""`dvc repro` on real DVC and Prefect."""

import gzip
import json
import os
import shutil
import zipfile

import pytest

from arcledger import connect
from arcledger.formats.inputs import zstd
from arcledger_schemas.tables import TABLES
from projects import QuickProject
from support import (
    GAMES,
    NEW,
    ROOT,
    Project,
    cli,
    copy_of_checkout,
    edited_json,
    read_lines,
    record,
    rewrite,
    winning,
    write_lines,
)
from writers import as_writer

USES_THREADS = True
LATER_STAGES = ("validate", "tables", "report")


def test_the_demo_builds_once_and_then_rests(tmp_path):
    project = Project(copy_of_checkout(tmp_path))  # With no server of its own, so Prefect starts a temporary one.
    summary = project.repro()
    for words in ("Scored 9 plays", "Rejected 2 files", ":4 frame-shape", ":1 version-mismatch", "arcledger sql"):
        assert words in summary
    assert {file.stem for file in (tmp_path / "data/tables").iterdir()} == set(TABLES)
    assert project.rows("SELECT DISTINCT is_match FROM reconciliation") == [(True,)]
    assert project.rows("FROM duckdb_columns() WHERE NOT internal AND comment IS NULL") == []
    project.commit()

    built = project.digests("tables", "validated", "report")
    for file in (tmp_path / "data/demo").rglob("*.json*"):
        os.utime(file)
    with edited_json(next((tmp_path / "data/demo").rglob("metadata.json"))) as metadata:
        metadata |= {"date_downloaded": "2026-12-01T00:00:00Z", "local_dir": "elsewhere"}
    idle = project.repro(env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert all(f"Stage '{stage}' didn't change" in idle for stage in LATER_STAGES)
    assert "arcledger.sources.survey" in idle
    assert "| prefect\n" not in idle.replace("  ", "")
    assert project.run("git", "status", "--porcelain", "--", ":!data/demo").stdout == ""

    project = QuickProject(project.root)
    for workers in (1, 2):
        for kept in ("data/validated", ".arcledger/cache"):
            shutil.rmtree(tmp_path / kept)
        project.set(compute={"workers": workers})
        assert "Read 11 recordings" in project.repro("--force")
        assert project.digests("tables", "validated", "report") == built


def test_the_clone_and_a_new_project_share_one_pipeline():
    assert (ROOT / "dvc.yaml").read_text() == (ROOT / "pipeline/arcledger/project/template/stages.yaml").read_text()
    plot = "arcledger-trend.json"
    assert (ROOT / ".dvc/plots" / plot).read_text() == (ROOT / "pipeline/arcledger/project/template" / plot).read_text()


def test_only_new_recordings_are_read_and_scores_follow_their_inputs(tmp_path, new_project):
    games = shutil.copytree(GAMES, tmp_path / "games")
    record(tmp_path / "plays", winning(1))
    project = new_project(tmp_path / "plays", environments=games)
    assert "Packed 1 play" in project.repro()
    project.commit()
    frames = project.digests("report/runs")
    assert project.rows("SELECT score FROM runs") == [(10,)]

    with edited_json(games.joinpath(*NEW.split("-"), "metadata.json")) as metadata:
        metadata["baseline_actions"][0] = len(winning(1)) - 1
    with connect(project.root) as reader:  # A rebuild succeeds while the database is open.
        output = project.repro()
        assert reader.execute("SELECT score FROM runs").fetchall() == [(10,)]
        assert project.rows("SELECT score FROM runs") == [(pytest.approx(10 * (6 / 7) ** 2),)]
    for words in ("Read 0 recordings", "No play had to be packed", "changed 1 baseline under the same hash"):
        assert words in output
    assert project.digests("report/runs") == frames
    assert "by_agent.plays.mean_score" in project.run("dvc", "metrics", "diff").stdout
    assert project.rows(f"SELECT count(DISTINCT baseline_hash) FROM baselines WHERE game_id = '{NEW}'") == [(2,)]

    project.set(score={"rules": "2026-01"})
    assert "Stage 'validate' didn't change" in project.repro("tables")
    assert project.rows("SELECT score FROM runs") == [(pytest.approx(25 * 6 / 7),)]

    record(tmp_path / "plays", winning(2))
    assert "Read 1 recording; 1 more" in project.repro("validate")
    validated = project.digests("validated")
    for file in (project.root / "data/validated").rglob("*.parquet"):
        file.write_bytes(b"damaged")
    assert "Read 2 recordings." in project.repro("--force", "validate")
    assert project.digests("validated") == validated


def test_nothing_pulled_is_lost(tmp_path, new_project):
    plays = tmp_path / "plays"
    (growing, scratch), _ = record(plays, winning(3), winning(1))
    whole, first_level = growing.read_bytes(), len(winning(1)) + 1
    rewrite(growing, lambda lines: lines.__delitem__(slice(first_level, None)))
    with zipfile.ZipFile(plays / "more.zip", "w") as archive:
        archive.write(scratch, "../../../outside.jsonl")
    scratch.unlink()
    (plays / "cut.jsonl.gz").write_bytes(gzip.compress(whole)[:20])
    project = new_project(plays)
    project.repro("tables")
    assert project.rows("SELECT levels_completed FROM runs") == [(1,), (1,)]
    assert project.rows("SELECT path, code FROM findings") == [("cut.jsonl.gz", "invalid-json")]
    assert not list(tmp_path.rglob("outside*"))

    growing.write_bytes(whole)
    (plays / "cut.jsonl.gz").unlink()
    project.repro("tables")
    assert project.rows("SELECT levels_completed FROM runs ORDER BY 1") == [(1,), (3,)]
    assert project.rows("FROM findings") == []

    growing.rename(plays / "moved.jsonl")
    project.repro("tables")
    assert project.rows("SELECT path FROM recordings") == [("more.zip/outside.jsonl",), ("moved.jsonl",)]

    tables, raw = project.digests(), project.digests("raw")
    shutil.rmtree(plays)
    assert "is not here" in project.repro("tables")
    assert project.digests() == tables

    project.set(recordings={"plays": {"path": str(plays), "agent": "v2", "exclude": ["more.zip/**"]}})
    assert "1 scorecard was given another agent's name" in project.repro("tables")
    assert project.rows("SELECT agent, levels_completed FROM runs") == [("v2", 3)]
    assert project.digests("raw") == raw
    originals = [zstd.decompress(file.read_bytes()) for file in (project.root / "data/raw").rglob("*.zst")]
    assert whole in originals
    assert b"".join(whole.splitlines(keepends=True)[:first_level]) in originals


def test_strict_fails_the_stage_and_keys_stay_out_of_the_store(tmp_path, new_project):
    (file,), card = record(tmp_path / "plays", winning(1), frames=False)
    write_lines(file, as_writer("server", read_lines(file), card))
    (file.parent / "card.json").write_text(json.dumps(card.model_dump(mode="json") | {"user_name": "name-secret"}))
    (tmp_path / f"plays/{NEW}.jsonl").touch()
    project = new_project(tmp_path / "plays", validate={"strict": True})
    assert f"{NEW}.jsonl not-a-recording" in project.repro(status=255)
    assert not (project.root / "data/tables").exists()
    stored = b"".join(zstd.decompress(each.read_bytes()) for each in (project.root / "data/raw").rglob("*.zst"))
    assert b'"api_key": null' in stored
    assert b"-secret" not in stored


def test_only_a_games_python_is_stored_and_it_is_stored_as_it_is(tmp_path, new_project):
    games = shutil.copytree(GAMES, tmp_path / "games")
    (games / "private.py").write_text("TOKEN = 'stray-secret'")
    (games.joinpath(*NEW.split("-")) / "gt01.py").write_text('CONFIG = {"api_key": "unset"}')
    project = new_project(environments=games)
    project.repro("pull")
    assert "Nothing new to pull" in project.repro("pull")
    assert "private.py" not in (project.root / "data/raw/index.jsonl").read_text()


def test_an_empty_project_builds_and_a_misspelt_parameter_is_named(new_project):
    project = new_project(environments=None)
    assert "Scored 0 plays" in project.repro()
    assert project.rows("SELECT count(*) FROM game_baseline_stats") == [(25,)]
    (project.root / "recordings").rmdir()  # Git does not carry an empty folder to a teammate.
    assert "is not here" in project.repro("pull")
    sound = (project.root / "params.yaml").read_text()
    mistakes = {
        "unknown field `rule`": {"score": {"rule": "2026-03"}},
        "2026-04, 2026-03, 2026-01": {"score": {"rules": "2026-4"}},
        "`recordings.mine`": {"recordings": {"mine": {"paht": "."}}},
        "does not exist": {"recordings": {"mine": {"path": "recordigns"}}},
    }
    for words, mistake in mistakes.items():
        (project.root / "params.yaml").write_text(sound)
        project.set(**mistake)
        assert words in project.pull(status=2)
    assert "exists already" in cli("init", project.root, status=2).stderr
