"""Prefect's server as a child that ends when its standard input closes, so not even SIGKILL leaves it behind.

It prints `READY` and its port once it answers. Anything else that it prints says why it could not start.
"""

import os
import socket
import sys
import threading
import time

import uvicorn
from prefect.server.api.server import create_app

from arcledger.flows.prefect_server import READY

_GRACE_SECONDS = 10


def main(port: int, is_lasting: bool) -> None:
    listener = socket.create_server(("127.0.0.1", port))

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            if self.started:
                print(f"\n{READY}{listener.getsockname()[1]}", flush=True)
                for stream in (1, 2):  # Nobody reads the pipe from here on.
                    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)

    # Only a lasting server has the scheduler and the UI.
    app = create_app(ephemeral=not is_lasting, final=True)
    server = Server(uvicorn.Config(app, log_level="error", lifespan="on", timeout_graceful_shutdown=2))

    def end_with_parent() -> None:
        os.read(0, 1)
        server.should_exit = True
        time.sleep(_GRACE_SECONDS)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    server.run([listener])
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2] == "lasting")
