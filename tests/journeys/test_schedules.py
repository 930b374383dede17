"""Several projects on one Prefect server."""

import os
import subprocess
from contextlib import ExitStack

import httpx

from support import wait_for


def test_two_projects_called_ledger_each_keep_their_schedule(new_project, prefect_server):
    def schedules():
        deployments = httpx.post(f"{prefect_server[0]}/deployments/filter").json()
        return {each["parameters"]["root"]: each["schedules"][0]["schedule"]["cron"] for each in deployments}

    expected = {}
    with ExitStack() as running:
        for owner, cron in (("ada", "0 3 29 2 *"), ("bob", "0 4 29 2 *")):
            project = new_project(name=f"{owner}/ledger", on_server=True)
            command, environment = ["arcledger", "serve", "--cron", cron], os.environ | project.env
            process = running.enter_context(subprocess.Popen(command, cwd=project.root, env=environment))
            running.callback(process.terminate)
            expected[str(project.root)] = cron
            wait_for(lambda: str(project.root) in schedules())  # noqa: B023
        assert expected.items() <= schedules().items()
