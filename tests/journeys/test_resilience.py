"""Kills, a full disk, damage, and the processes that must not be left behind."""

import os
import resource
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from operator import itemgetter

import httpx
import psutil
import pytest

from arcledger.formats.inputs import zstd
from arcledger.project import folders
from arcledger.store.index import Store
from projects import QuickProject
from standin import Site, SocksHandler, serving
from support import DEMO, Project, cli, record, wait_for, winning

KILLING = """
import os, signal, sys
from arcledger.cli import main

stage, renames = os.environ["KILL_AT"].split()
turns = iter(range(1, int(renames) + 1))

def kill_at_a_rename(event, arguments):
    if event == "os.rename" and sys.argv[-1] == stage and "/data/" in str(arguments[1]) and not next(turns, 0):
        os.killpg(0, signal.SIGKILL)

sys.addaudithook(kill_at_a_rename)
main()
"""
STAGES = ("pull", "validate", "tables", "report")


def built(project):
    """All that a build leaves, apart from when and where each file was pulled."""
    digests = project.digests("raw/objects", "validated", "tables", "report")
    history = [(entry.place, entry.identity) for entry in Store(folders.Project(project.root)).history]
    return history, {
        name: digest for name, digest in digests.items() if not name.endswith(("pulls.parquet", "recipe.json"))
    }


@contextmanager
def started(project, *command):
    """A process group of its own, which is killed at the end whatever happened."""
    process = subprocess.Popen(
        command,
        cwd=project.root,
        env=os.environ | project.env | {"PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.stdout.close()
        process.wait()


def copy_of(project, name):
    return QuickProject(shutil.copytree(project.root, project.root.with_name(name)), project.env)


def servers_under(process):
    with suppress(psutil.Error):
        children = psutil.Process(process.pid).children(recursive=True)
        return [child for child in children if "arcledger.flows.server_process" in child.cmdline()]
    return []


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("is_first_build", [True, False])
def test_a_kill_in_any_stage_changes_nothing(tmp_path, new_project, is_first_build):
    """One build is killed in each stage in turn, at a moment when that stage has begun to write."""
    plays = shutil.copytree(DEMO / "recordings", tmp_path / "plays")
    project = new_project(plays)
    if not is_first_build:
        project.repro()
    shutil.rmtree(plays)  # From here on, the store has the only copy.
    record(plays, winning(3), winning(2))
    calm = copy_of(project, "calm")
    calm.build()
    cli("stage", "report", cwd=calm.root)

    # The stages' own `arcledger` kills DVC and itself just before it would put a file in its place.
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/arcledger").write_text(f"#!{sys.executable}\n{KILLING}")
    (tmp_path / "bin/arcledger").chmod(0o755)
    for stage, renames in zip(STAGES, (1, 2, 20, 2) if is_first_build else (2, 9, 3, 4), strict=True):
        killing = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}", "KILL_AT": f"{stage} {renames}"}
        with started(Project(project.root, killing), "dvc", "repro") as process:
            assert process.wait() == -signal.SIGKILL, process.stdout.read()
    project.repro()
    assert built(project) == built(calm)
    assert project.rows("FROM scorecard_scores") == calm.rows("FROM scorecard_scores")


def test_running_out_of_space_in_each_stage_changes_nothing(tmp_path, new_project):
    plays = shutil.copytree(DEMO / "recordings", tmp_path / "plays")
    project = new_project(plays)
    record(plays, winning(3))
    calm = copy_of(project, "calm")
    calm.build()
    cli("stage", "report", cwd=calm.root)

    def fill_disk():
        # Past this size a write fails, as on a full disk.
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, 2_000))

    for stage in STAGES:
        failed = project.run("arcledger", "stage", stage, status=1, preexec_fn=fill_disk)
        assert "too large" in failed.stderr
        cli("stage", stage, cwd=project.root)
    assert built(project) == built(calm)


def test_a_damaged_original_is_found_by_its_hash(tmp_path, new_project):
    (file,), _ = record(tmp_path / "plays", winning(1))
    project = new_project(tmp_path / "plays")
    project.repro("tables")
    raw, ((sha256,),) = project.digests("raw"), project.rows("SELECT recording_hash FROM recordings")
    original = next((project.root / "data/raw").rglob(f"{sha256}.zst"))
    forged = zstd.compress(file.read_bytes().replace(b"ACTION4", b"ACTION3"))

    original.write_bytes(forged)
    assert "Restored 1 missing or damaged original" in project.repro("pull")
    assert project.digests("raw") == raw

    file.unlink()
    original.write_bytes(forged)
    for cache in (".arcledger/cache", "data/validated"):
        shutil.rmtree(project.root / cache, ignore_errors=True)
    for stage in ("pull", "validate"):
        assert "does not match its hash" in project.run("arcledger", "stage", stage, status=1).stderr
    project.run("dvc", "checkout", "--force", "data/raw")
    assert project.digests("raw") == raw


@pytest.mark.parametrize(
    ("number", "target"),
    [(signal.SIGINT, "group"), (signal.SIGTERM, "stage"), (signal.SIGKILL, "stage"), (signal.SIGTERM, "dvc")],
)
def test_no_prefect_server_is_left_behind(new_project, number, target):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/plays.jsonl"
        project = Project(
            new_project(DEMO / "recordings", url, api={"timeout": 5, "retry_delays": []}, pulls=False).root
        )
        with started(project, "dvc", "repro") as process:
            (server,) = wait_for(lambda: servers_under(process))
            if target != "group":  # One signal comes while the server starts, the others in the middle of a flow.
                silent.settimeout(240)
                _held_open = silent.accept()
            {
                "group": lambda: os.killpg(process.pid, number),
                "stage": lambda: server.parent().send_signal(number),
                "dvc": lambda: process.send_signal(number),
            }[target]()
            wait_for(lambda: is_gone(server), 60)
            if target == "group":
                process.wait(60)  # After Ctrl-C, DVC still has its locks to release.
    if target == "group":
        project.set(recordings={"plays.jsonl": {"path": "."}})
        assert "Pulled" in QuickProject(project.root).repro("pull")


def test_prefects_own_server_copes_with_a_proxy_damage_and_its_death(new_project, free_port):
    project = Project(new_project(DEMO / "recordings" / "careful", pulls=False).root)
    database = project.root / ".arcledger/prefect/prefect.db"
    database.parent.mkdir(parents=True)
    database.write_bytes(b"damaged" * 1000)
    with serving(proxy := Site({}, SocksHandler)) as url:
        proxies = {"ALL_PROXY": url.replace("http", "socks5"), "HTTP_PROXY": f"http://127.0.0.1:{free_port()}"}
        exempt = dict.fromkeys(("NO_PROXY", "no_proxy"), "10.0.0.0/8, ::1/128,[::1],fd00::/8")
        output = project.repro("pull", env=proxies | exempt)
    assert proxy.requests == []
    assert "was damaged" in output
    assert database.with_name("damaged-prefect.db").read_bytes() == b"damaged" * 1000
    with closing(sqlite3.connect(database)) as records:
        assert records.execute("SELECT name, state_type FROM flow_run ORDER BY 1").fetchall() == [
            ("games", "COMPLETED"),
            ("recordings", "COMPLETED"),
        ]
        assert ("source careful",) in records.execute("SELECT name FROM task_run").fetchall()

    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/plays.jsonl"
        project.set(recordings={"slow": {"path": url}}, api={"timeout": 3600})
        with started(project, "arcledger", "stage", "pull") as process:
            silent.settimeout(240)
            _held_open = silent.accept()
            (server,) = servers_under(process)
            server.kill()
            output = process.communicate(timeout=240)[0]
    assert process.returncode == 1
    assert "Prefect's server stopped unexpectedly" in output
    assert "Traceback" not in output


def test_the_pipeline_is_served_on_a_schedule(new_project, free_port):
    project, port = new_project(DEMO / "recordings", pulls=False), free_port()
    project.env = {"PREFECT_RUNNER_POLL_FREQUENCY": "1", "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "1"}
    url = f"http://127.0.0.1:{port}/api"
    assert "not a cron schedule" in project.run("arcledger", "serve", "--cron", "nightly", status=2).stderr

    def ask(route):
        with suppress(httpx.TransportError):
            return httpx.post(f"{url}/{route}/filter").json()
        return []

    def let_a_night_come():
        """Brings the next of the runs that the schedule has planned forward to now."""
        night = min(
            wait_for(lambda: [run for run in ask("flow_runs") if run["state_type"] == "SCHEDULED"]), key=planned
        )
        assert "T03:00:00" in planned(night)
        now = {"type": "SCHEDULED", "state_details": {"scheduled_time": datetime.now(UTC).isoformat()}}
        httpx.post(f"{url}/flow_runs/{night['id']}/set_state", json={"state": now, "force": True}).raise_for_status()

    planned = itemgetter("expected_start_time")
    with started(project, "arcledger", "serve", "--cron", "0 3 * * *", "--port", str(port)) as process:
        (deployment,) = wait_for(lambda: ask("deployments"))
        assert deployment["schedules"][0]["schedule"]["cron"] == "0 3 * * *"
        let_a_night_come()
        wait_for((project.root / "data/report/index.html").exists)
        assert "pull_recordings" in {flow["name"] for flow in ask("flows")}
        summaries = wait_for(lambda: [each for each in ask("artifacts") if each["key"] == "arcledger-summary"])
        summary = min(summaries, key=lambda each: each["created"])
        assert "frame-shape" in summary["data"]
        assert "Errors in the files pulled: 2" in summary["data"]
        wait_for(lambda: {f"stage {name}" for name in STAGES} <= {run["name"] for run in ask("task_runs")})

        project.set(validate={"strict": True})
        let_a_night_come()
        (failed, *_) = wait_for(lambda: [run for run in ask("task_runs") if run["state_type"] == "FAILED"])
        assert failed["name"] == "stage validate"
        wait_for(lambda: any("Failures: 1" in each["data"] for each in ask("artifacts")))
        servers = servers_under(process)
        assert servers
        process.terminate()
        wait_for(lambda: all(map(is_gone, servers)), 120)
