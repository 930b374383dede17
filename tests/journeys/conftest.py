import shutil
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from arcledger.project import programs
from relay import quick_path


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("no Chromium is on PATH, so the report cannot be opened")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def serve():
    """Gives the address of a folder on a static server."""
    with ExitStack() as stack:

        def start(folder):
            handler = partial(SimpleHTTPRequestHandler, directory=folder)
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
            threading.Thread(target=server.serve_forever).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}"

        yield start


@pytest.fixture(autouse=True)
def _quick_dvc_for_merge_and_forget(monkeypatch):
    monkeypatch.setattr(programs, "DVC", ("env", f"PATH={quick_path()}", "dvc"))
