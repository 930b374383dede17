"""An `arcledger` for DVC to call that runs in the test's own process. That spares each stage a second of imports."""

import json
import os
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path
from socketserver import StreamRequestHandler, TCPServer
from unittest import mock

from arcledger.sources.pulling import pulling
from arcledger.stages import pull
from support import cli

_COMMAND = """#!{python} -IS
import json, os, socket, sys
with socket.create_connection({address}).makefile("rw") as stream:
    print(json.dumps([os.getcwd(), sys.argv[1:]]), file=stream, flush=True)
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
        folder, arguments = json.loads(self.rfile.readline())
        # Prefect would take its settings from the first test that loads it. Other tests run it in a real process.
        with mock.patch.object(pull, "_run_flows", _pull_without_prefect):
            done = cli(*arguments, cwd=folder, status=None)
        self.wfile.write(json.dumps([done.returncode, done.output]).encode())


@contextmanager
def relayed():
    """Gives the variables that put it first on the path."""
    with tempfile.TemporaryDirectory() as folder, TCPServer(("127.0.0.1", 0), _Handler) as server:
        Path(folder, "arcledger").write_text(_COMMAND.format(python=sys.executable, address=server.server_address))
        Path(folder, "arcledger").chmod(0o755)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
        finally:
            server.shutdown()
