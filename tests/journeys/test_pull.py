import json
import shutil

import pytest
import yaml

from arcledger.project.folders import Project
from arcledger.sources.pulling import pulling
from arcledger.stages.pull import reason_for_prefect
from projects import RELEASED_FORMATS, QuickProject, released_project
from support import DEMO, ROOT, cli, cli_rows


@pytest.mark.parametrize("store_format", RELEASED_FORMATS)
def test_dvc_repro_adds_a_recording_to_a_project_of_an_earlier_release(tmp_path, store_format):
    project = released_project(tmp_path, store_format)
    header, *history = map(json.loads, project.store.index.read_text().splitlines())
    assert header == {"format": store_format}
    query = "SELECT recording_hash, score FROM runs"
    before = project.rows(query)
    shutil.copy(next((DEMO / "recordings/faulty").rglob("gt01-5a1e0001*")), tmp_path / "plays")
    output = project.repro()
    assert "Pulled 1 file" in output
    assert "Prefect" not in output
    assert len(before) == 2
    assert set(before) < set(project.rows(query))
    assert (project.root / "data/report/index.html").exists()
    kept = [(entry.path, entry.sha256) for entry in project.store.files]
    assert kept[:-1] == [(line["path"], line.get("sha256")) for line in history]


def test_a_write_error_says_what_to_do_and_the_next_pull_goes_on(tmp_path):
    project = QuickProject.make(tmp_path / "project", recordings={"plays": {"path": "."}})
    (project.root / "first.jsonl").write_text("{}")
    (project.root / "data").touch()
    assert "Check the free space and the permissions" in project.pull(status=1)
    (project.root / "data").unlink()
    assert "Pulled 1 file" in project.pull()


def test_a_small_pull_loads_no_heavy_library(tmp_path):
    project = released_project(tmp_path)
    (tmp_path / "plays/new.jsonl").write_text("{}")
    output = project.run("arcledger", "stage", "pull", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in output.splitlines()}
    assert "Pulled 1 file" in output
    assert "arcledger.sources.survey" in imported
    assert not imported & {"prefect", "pandera", "duckdb", "dvc", "polars", "numpy"}


@pytest.mark.parametrize(
    ("files", "params", "settings", "uses_prefect"),
    [
        (1, {}, {}, False),
        (201, {}, {}, True),
        (0, {"compute": {"prefect": "always"}}, {}, False),
        (1, {"compute": {"prefect": "always"}}, {}, True),
        (0, {"api": {"enabled": True}}, {}, True),
        (0, {"recordings": {"far": {"path": "http://127.0.0.1/plays.zip"}}}, {}, True),
        (1, {}, {".env": "PREFECT_API_URL=http://127.0.0.1/api"}, True),
        (1, {}, {"prefect.toml": 'api.url = "http://127.0.0.1/api"'}, True),
        (1, {}, {"profiles.toml": 'active = "a"\nprofiles.a.PREFECT_API_URL = "http://127.0.0.1/api"'}, True),
        (1, {}, {"profiles.toml": 'active = "b"\nprofiles.a.PREFECT_API_URL = "http://127.0.0.1/api"'}, False),
    ],
)
def test_when_prefect_runs_a_pull(tmp_path, monkeypatch, files, params, settings, uses_prefect):
    project = QuickProject.make(tmp_path / "project", recordings={"plays": {"path": "."}})
    monkeypatch.setenv("PREFECT_PROFILES_PATH", str(project.root / "profiles.toml"))

    def would_use_prefect():
        with pulling(Project(project.root)) as pull:
            return reason_for_prefect(pull) is not None

    (project.root / "first.jsonl").touch()
    assert would_use_prefect()
    project.pull()
    project.params(**params)
    for name, text in (settings | {f"{number}.jsonl": "{}" for number in range(files)}).items():
        (project.root / name).write_text(text)
    assert would_use_prefect() == uses_prefect


@pytest.mark.parametrize("store_format", RELEASED_FORMATS)
def test_the_tables_of_an_earlier_release_answer_sql_and_ask_for_a_build(tmp_path, store_format):
    project = released_project(tmp_path, store_format)
    agent, stored = project.rows("SELECT min(agent) FROM agent_scores")[0][0], project.digests("raw", "tables")
    assert cli_rows("sql", "SELECT count(*) AS n FROM runs", cwd=project.root) == [{"n": 2}]
    for command in (("explain", agent), ("report", "--output", tmp_path / "site"), ("rank",), ("score",)):
        assert "an earlier arcledger built the tables" in cli(*command, cwd=project.root, status=2).stderr
    assert "Not verified: 1 error" in cli("verify", cwd=project.root, status=1).stderr
    assert "holds nothing" in cli("forget", "nothing", cwd=project.root, status=2).stderr
    assert project.digests("raw", "tables") == stored


@pytest.mark.parametrize("store_format", [1, 2])
def test_stages_that_would_miss_a_change_stop_the_build_until_they_are_renewed(tmp_path, store_format):
    project = released_project(tmp_path, store_format, renews=False)
    pipeline, own = project.root / "dvc.yaml", "  # Ours.\n  greet:\n    cmd: echo hello\n"
    pipeline.write_text(pipeline.read_text().replace("stages:\n", f"stages:\n{own}", 1))
    for old, new in {
        "stage pull\n": "stage pull\n    deps: [params.yaml]\n",
        "      - data/tables:\n": "      - data/tables:\n          push: false\n",
        "      - report\n": "      - report\n      - style.yaml: [colour]\n",
    }.items():
        pipeline.write_text(pipeline.read_text().replace(old, new))
    (project.root / "style.yaml").write_text("colour: teal\n")
    stored = project.digests("raw", "tables")
    for stage in ("pull", "validate", "tables", "report"):
        assert "Run `arcledger renew`" in cli("stage", stage, cwd=project.root, status=2).stderr
    assert project.digests("raw", "tables") == stored
    cli("renew", cwd=project.root)
    assert own in pipeline.read_text()
    renewed = yaml.safe_load(pipeline.read_text())["stages"]
    assert renewed["pull"]["deps"] == ["params.yaml"]
    assert renewed["report"].pop("params") == [{"style.yaml": ["colour"]}]
    assert renewed["tables"]["outs"][0]["data/tables"].pop("push") is False
    for name, stage in yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"].items():
        assert set(renewed[name].get("deps", ())) >= set(stage.get("deps", ()))
        assert [renewed[name].get(key) for key in ("params", "outs")] == [stage.get(key) for key in ("params", "outs")]
    project.repro()
    project.params(splits={"held_out": ["gt01"]})
    assert "Stage 'validate' didn't change" in project.repro()
    assert project.rows("SELECT DISTINCT split FROM split_scores") == [("held_out",)]
