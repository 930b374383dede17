"""An `arcledger` for DVC to call that runs in the test's own process. That spares each stage a second of imports."""

import atexit
import json
import os
import shutil
import sys
import tempfile
import threading
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from socketserver import StreamRequestHandler, TCPServer
from unittest import mock

from arcledger.sources.pulling import pulling
from arcledger.stages import pull
from support import cli, with_warm_dvc

_COMMAND = """#!{python} -IS
import json, os, socket, sys
with socket.create_connection({address}).makefile("rw") as stream:
    print(json.dumps([os.getcwd(), dict(os.environ), sys.argv[1:]]), file=stream, flush=True)
    status, output = json.load(stream)
print(output, end="")
sys.exit(status)
"""


def _pull_without_prefect(project):
    with pulling(project) as under_way:
        assert not under_way.urls
        assert not project.params.api.enabled
        under_way.outcomes += map(under_way.take, under_way.surveys)


class _Handler(StreamRequestHandler):
    def handle(self):
        folder, variables, arguments = json.loads(self.rfile.readline())
        # A temporary Prefect server costs more than all the rest of a small build. Tests of it use real processes.
        flows = mock.patch.object(pull, "_run_flows", _pull_without_prefect)
        with mock.patch.dict(os.environ, variables), nullcontext() if "PREFECT_API_URL" in variables else flows:
            done = cli(*arguments, cwd=folder, status=None)
        self.wfile.write(json.dumps([done.returncode, done.output]).encode())


@cache
def _folder_of_relay():
    server, folder = TCPServer(("127.0.0.1", 0), _Handler), tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    Path(folder, "arcledger").write_text(_COMMAND.format(python=sys.executable, address=server.server_address))
    Path(folder, "arcledger").chmod(0o755)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return folder


def quick_path():
    """A PATH on which neither `dvc` nor `arcledger` has to import anything."""
    return with_warm_dvc(f"{_folder_of_relay()}{os.pathsep}{os.environ['PATH']}")
