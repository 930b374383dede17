"""DVC's experiments, parameters and `.dvcignore`."""

import os

import msgspec
import pytest
import yaml

from arcledger.project.params import Params, Source
from projects import QuickProject, built_once
from support import GAMES, ROOT, cli, cli_rows, record, winning


@built_once
def slow_play(folder):
    """A built ledger. Its one play took six times the baseline on level two."""
    record(folder / "plays", [*winning(1), *[(6, {"x": 0, "y": 0})] * 80, *winning(2, start=1)], frames=False)
    cli("init", "ledger", "--recordings", "plays", "--environments", GAMES, cwd=folder)
    project = QuickProject(folder / "ledger")
    project.repro()
    project.commit()
    return project


@pytest.fixture
def project(tmp_path):
    return slow_play(tmp_path)


def test_every_parameter_is_written_out_with_its_default(tmp_path):
    cli("init", tmp_path)
    defaults = msgspec.json.decode(msgspec.json.encode(Params()))
    for root in (tmp_path, ROOT):
        written = yaml.safe_load((root / "params.yaml").read_text())
        assert written | {"environments": [], "recordings": {}} == defaults
        assert {tuple(source) for source in written["recordings"].values()} == {Source.__struct_fields__}


def test_an_experiment_sets_a_budget_and_runs_only_what_that_changes(project):
    assert project.rows("SELECT score > 10 FROM runs") == [(True,)]
    assert "Stage 'validate' didn't change" in project.dvc("exp", "run", "-S", "score.budget=5")
    assert project.rows("SELECT score FROM runs") == [(10,)]
    assert "score.budget" in project.run("dvc", "params", "diff").stdout


def test_a_section_that_is_left_out_has_its_defaults(project):
    file = project.root / "params.yaml"
    params = yaml.safe_load(file.read_text())
    needed = {name: params[name] for name in ("environments", "recordings")}
    file.write_text(yaml.safe_dump(needed))
    assert project.repro().count("didn't change, skipping") == 3
    file.write_text(yaml.safe_dump(needed | {"report": {"viewers": 0}}))
    assert project.repro().count("didn't change, skipping") == 2
    assert list(project.root.glob("data/report/runs/*")) == []
    file.write_text("")
    assert "Scored 0 plays" in project.repro()


def test_verify_follows_dvcignore_and_trusts_no_file_time(project):
    def errors(status):
        rows = cli_rows("verify", cwd=project.root, status=status)
        return {(row["check"], row["subject"]) for row in rows if row["status"] == "error"}

    for folder in ("raw", "tables"):
        (project.root / "data" / folder / "notes.swp").write_text("clutter")
    assert errors(1) == {("tables", "data/tables"), ("lock", "data/raw"), ("lock", "data/tables")}
    (project.root / ".dvcignore").write_text("*.swp\n")
    assert errors(0) == set()

    index = project.root / "data/raw/index.jsonl"
    before = index.stat()
    index.write_bytes(index.read_bytes().replace(b'"clone"', b'"cl0ne"', 1))
    os.utime(index, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert errors(1) == {("lock", "data/raw")}
