"""Real DVC without its second of imports. A server imports it once, and forks for each command."""

import gc
import json
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from socketserver import BaseRequestHandler, ForkingMixIn, UnixStreamServer

_COMMAND = """#!{python} -IS
import json, os, socket, sys
server = socket.socket(socket.AF_UNIX)
server.connect({address!r})
socket.send_fds(server, [b" "], [0, 1, 2])
server.sendall(json.dumps([os.getcwd(), dict(os.environ), sys.argv[1:]]).encode() + b"\\n")
sys.exit(int(server.recv(8) or 1))
"""
_MODULES = """
    dvc.cli.parser dvc.repo.reproduce dvc.repo.index dvc.repo.checkout dvc.repo.push dvc.repo.pull dvc.repo.commit
    dvc.stage.run dvc.stage.loader dvc.stage.cache dvc.dvcfile dvc.parsing dvc.schema dvc.data_cloud dvc.scm dvc.lock
    dvc.ignore dvc.config_schema dvc.cachemgr dvc.rwlock dvc.analytics dvc.repo.experiments dvc_data.index.checkout
    dvc_data.hashfile.state dvc_data.hashfile.checkout diskcache dulwich.porcelain pygit2 networkx ruamel.yaml
    rich.console rich.progress scmrepo.git.backend.dulwich scmrepo.git.backend.gitpython
"""


@contextmanager
def warm_dvc():
    """Gives a folder with a `dvc` to put first on the path. A signal to that command does not reach DVC."""
    with tempfile.TemporaryDirectory() as folder:
        address, command = f"{folder}/socket", Path(folder, "dvc")
        command.write_text(_COMMAND.format(python=sys.executable, address=address))
        command.chmod(0o755)
        with subprocess.Popen([sys.executable, "-P", __file__, address], stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout.readline() == b"ready\n"
                yield folder
            finally:
                server.terminate()


class _Server(ForkingMixIn, UnixStreamServer):
    pass


class _Handler(BaseRequestHandler):
    def handle(self):
        for number, stream in enumerate(socket.recv_fds(self.request, 1, 3)[1]):
            os.dup2(stream, number)
            os.close(stream)
        folder, environment, arguments = json.loads(self.request.makefile("rb").readline())
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        sys.argv[:] = ["dvc", *arguments]
        try:
            status = sys.modules["dvc.cli"].main(arguments)
        except SystemExit as ending:
            status = ending.code
        sys.stdout.flush()
        sys.stderr.flush()
        self.request.sendall(str(status or 0).encode())


if __name__ == "__main__":
    for name in _MODULES.split():
        __import__(name)
    gc.freeze()
    with _Server(sys.argv[1], _Handler) as forking:
        print("ready", flush=True)
        forking.serve_forever()
