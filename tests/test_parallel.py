"""However the reading is shared out, the tables are the same."""

import os
import shutil
import signal
import subprocess

import pytest
from distributed import Client, LocalCluster

from arcledger.read import jobs
from arcledger.read.inputs import Input, decompressed
from benchmarks.inputs import Sample, fill, fill_one_file
from support import fetch, load, record, winning


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    (file,), _ = record(tmp_path_factory.mktemp("sample"), winning())
    with decompressed(file) as stream:
        return Sample(file.name[:13], file.stem[14:], stream.read())


def test_one_large_file_and_many_small_ones_use_every_worker():
    def plan(count, size):
        return jobs.plan_jobs([Input("recording", "", "", "", size)] * count, workers=4)

    assert [(part.stripe, part.stripes) for (part,) in plan(1, 10**9)] == [(0, 4), (1, 4), (2, 4), (3, 4)]
    assert 4 <= len(plan(10_000, 5_000)) <= 100


def test_a_striped_file_gives_the_same_tables(tmp_path, sample):
    file = fill_one_file(tmp_path / "one", [sample], 60e6) / "sessions.jsonl"
    lines = file.read_bytes().splitlines(keepends=True)
    file.write_bytes(b"\r\n".join(line.rstrip() for line in lines)[:-500])
    lines[3000] = lines[3000].replace(b"[[[3,", b"[[[33,")
    (tmp_path / "damaged.jsonl").write_bytes(b"".join(lines))
    (tmp_path / "noisy.jsonl").write_bytes(
        b"".join(line + b"oops\n" * (n % 2) for n, line in enumerate(lines[:3000])) + b"".join(lines)
    )
    for path, finding in (
        (tmp_path / "noisy.jsonl", ("invalid-json", 3)),
        (file, ("truncated-tail", len(lines))),
        (tmp_path / "damaged.jsonl", ("frame-value", 3001)),
    ):
        alone, striped = load(path, workers=1), load(path, workers=3)
        assert striped.execute("SELECT code, line FROM findings").fetchall() == [finding]
        for table in ("recordings", "steps", "runs"):
            assert fetch(striped, f"FROM {table}") == fetch(alone, f"FROM {table}")


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_bytes(tmp_path, new_project, sample):
    project = new_project(fill(tmp_path / "plays", [sample], size=700e6))
    project.repro("tables")
    local = project.digests("validated", "tables")
    shutil.rmtree(project.root / ".arcledger/cache")
    shutil.rmtree(tmp_path / "plays")

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        project.set(compute={"dask": cluster.scheduler_address})
        address, pid = client.run(os.getpid).popitem()
        command = ["dvc", "repro", "--force", "tables"]
        with subprocess.Popen(command, cwd=project.root, env=os.environ | project.env, stderr=subprocess.PIPE) as repro:

            def is_midway():
                worker = cluster.scheduler.workers[address]
                return worker.processing and cluster.scheduler.n_tasks > len(cluster.scheduler.tasks)

            while not is_midway():
                with pytest.raises(subprocess.TimeoutExpired):
                    repro.wait(0.01)
            os.kill(pid, signal.SIGKILL)
            output = repro.communicate(timeout=300)[1].decode()
        assert repro.returncode == 0, output
        assert address not in cluster.scheduler.workers
    assert project.digests("validated", "tables") == local
