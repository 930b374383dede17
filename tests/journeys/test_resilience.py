"""Kills, a full disk, damage, and the processes that must not be left behind."""

import os
import random
import resource
import shutil
import signal
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager, suppress

import httpx
import psutil
import pytest

from arcledger.formats.inputs import zstd
from arcledger.project import folders
from arcledger.store.index import Store
from support import DEMO, Project, record, wait_for, winning

KILLS = 20 if os.environ.get("CI") else 4
STAGES = ("pull", "validate", "tables", "report")


def built(project):
    """All that a build leaves, apart from when and where each file was pulled."""
    digests = project.digests("raw/objects", "validated", "tables", "report")
    history = [(entry.place, entry.identity) for entry in Store(folders.Project(project.root)).history]
    return history, {name: digest for name, digest in digests.items() if not name.endswith("pulls.parquet")}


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
    return Project(shutil.copytree(project.root, project.root.with_name(name)), project.env)


def servers_under(process):
    with suppress(psutil.Error):
        children = psutil.Process(process.pid).children(recursive=True)
        return [child for child in children if "arcledger.flows.server_process" in child.cmdline()]
    return []


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("half", [0, 1])
def test_a_kill_at_any_moment_changes_nothing(tmp_path, new_project, half):
    plays = shutil.copytree(DEMO / "recordings", tmp_path / "plays")
    before = new_project(plays)
    if half:  # The second half is killed while it adds to an earlier build.
        before.repro()
        shutil.rmtree(plays)  # From here on, the store has the only copy.
        record(plays, winning(3))
    calm = copy_of(before, "calm")
    with started(calm, "dvc", "repro") as process:
        moments = [time.monotonic() for line in process.stdout if line.startswith("> arcledger stage")]
        assert process.wait() == 0
    durations = [end - start for start, end in zip(moments, [*moments[1:], time.monotonic()], strict=True)]

    chance = random.Random(half)
    for trial in range(KILLS // 2):
        project, stage = copy_of(before, f"killed-{trial}"), (trial + 2 * half) % len(STAGES)
        with started(project, "dvc", "repro") as process:
            next(line for line in process.stdout if line.startswith(f"> arcledger stage {STAGES[stage]}"))
            time.sleep(chance.uniform(0.3, 1) * durations[stage])
        for lock in (project.root / ".dvc/tmp/rwlock", project.root / "dvc.lock"):
            if lock.exists() and not lock.stat().st_size:
                lock.unlink()  # DVC was killed while it wrote this. The manual says to delete it.
        project.repro()
        assert built(project) == built(calm)
        assert project.rows("FROM scorecard_scores") == calm.rows("FROM scorecard_scores")


def test_running_out_of_space_in_each_stage_changes_nothing(new_project):
    calm = new_project(DEMO / "recordings")
    project = copy_of(calm, "full")
    calm.repro()

    def fill_disk():
        # Past this size a write fails, as on a full disk.
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, 2_000))

    for stage in STAGES:
        failed = project.run("arcledger", "stage", stage, status=1, preexec_fn=fill_disk)
        assert "too large" in failed.stderr
        project.repro(stage)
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
        project = Project(new_project(DEMO / "recordings", url, api={"timeout": 5, "retry_delays": []}).root)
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
        assert "Pulled" in project.repro("pull", status=255)  # The URL is gone by now, which fails the stage.


def test_prefects_own_server_copes_with_a_proxy_damage_and_its_death(new_project, free_port):
    project = Project(new_project(DEMO / "recordings" / "careful").root)
    database = project.root / ".arcledger/prefect/prefect.db"
    database.parent.mkdir(parents=True)
    database.write_bytes(b"damaged" * 1000)
    output = project.repro(
        "pull", env={"HTTP_PROXY": f"http://127.0.0.1:{free_port()}", "NO_PROXY": "", "no_proxy": ""}
    )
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
    project, port = Project(new_project(DEMO / "recordings").root), free_port()
    url = f"http://127.0.0.1:{port}/api"
    assert "not a cron schedule" in project.run("arcledger", "serve", "--cron", "nightly", status=2).stderr

    def ask(route):
        with suppress(httpx.TransportError):
            return httpx.post(f"{url}/{route}/filter").json()
        return []

    with started(project, "arcledger", "serve", "--cron", "* * * * *", "--port", str(port)) as process:
        (deployment,) = wait_for(lambda: ask("deployments"))
        assert deployment["schedules"][0]["schedule"]["cron"] == "* * * * *"
        wait_for((project.root / "data/report/index.html").exists)
        assert "pull_recordings" in {flow["name"] for flow in ask("flows")}
        summaries = wait_for(lambda: [each for each in ask("artifacts") if each["key"] == "arcledger-summary"])
        summary = min(summaries, key=lambda each: each["created"])
        assert "frame-shape" in summary["data"]
        assert "Errors in the files pulled: 2" in summary["data"]
        wait_for(lambda: {f"stage {name}" for name in STAGES} <= {run["name"] for run in ask("task_runs")})

        project.set(validate={"strict": True})
        (failed, *_) = wait_for(lambda: [run for run in ask("task_runs") if run["state_type"] == "FAILED"])
        assert failed["name"] == "stage validate"
        wait_for(lambda: any("Failures: 1" in each["data"] for each in ask("artifacts")))
        servers = servers_under(process)
        assert servers
        process.terminate()
        wait_for(lambda: all(map(is_gone, servers)), 120)
