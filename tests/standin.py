"""A stand-in for the API, on loopback."""

import json
import threading
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from arcledger.formats.inputs import zstd
from support import GAMES, NEW

KEY = "key-0123456789-never-stored"
METADATA = json.loads(GAMES.joinpath(*NEW.split("-"), "metadata.json").read_text())
SOURCE = GAMES.joinpath(*NEW.split("-"), "gt01.py").read_bytes()


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_address[1]}"
    finally:
        server.shutdown()


class Site(ThreadingHTTPServer):
    """Answers each path from `routes`, after playing that path's `faults` in order."""

    def __init__(self, routes, handler=None):
        super().__init__(("127.0.0.1", 0), handler or Handler)
        self.routes, self.faults, self.requests = routes, {}, []

    def take_counts(self):
        counts, self.requests = Counter(path for path, *_ in self.requests), []
        return counts


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        site = self.server
        site.requests.append((self.path, dict(self.headers), time.monotonic()))
        fault = site.faults[self.path].pop(0) if site.faults.get(self.path) else None
        reply = site.routes.get(self.path)
        body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        if fault == "stall":
            time.sleep(4)
            return
        is_redirect = isinstance(reply, str)
        self.send_response(fault if isinstance(fault, int) else 404 if reply is None else 302 if is_redirect else 200)
        headers = {"Content-Length": len(body), "Set-Cookie": "AWSALB=sticky; Path=/"}
        for name, value in (
            headers | ({"Retry-After": 1} if fault == 429 else {}) | ({"Location": reply} if is_redirect else {})
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)


def api_params(url, **more):
    return {"enabled": True, "url": url, "timeout": 2, "retry_delays": [0.05, 0.1], **more}


def everything_written(*folders):
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    return b"".join(
        zstd.decompress(file.read_bytes()) if file.suffix == ".zst" else file.read_bytes() for file in files
    )


class SocksHandler(Handler):
    """A SOCKS5 proxy that answers each request itself, wherever it was meant to go."""

    def handle(self):
        _, methods = self.rfile.read(2)
        self.rfile.read(methods)
        self.wfile.write(b"\x05\x00")
        self.rfile.read(10)  # A request to connect to an IPv4 address.
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        super().handle()
