"""Reading on a Dask cluster."""

import os
import shutil
import signal
import subprocess

import pytest
from distributed import Client, LocalCluster

from benchmarks.inputs import fill


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_bytes(tmp_path, new_project, sample):
    project = new_project(fill(tmp_path / "plays", [sample], size=360e6))
    project.repro("tables")
    local = project.digests("validated", "tables")
    shutil.rmtree(project.root / ".arcledger/cache")
    shutil.rmtree(project.root / "data/validated")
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
