import shutil
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from arcledger.project import programs
from browsing import Tabs
from relay import quick_path

# The first is the same engine without a window, which opens a page in a fraction of the time.
_CHROMIUMS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, _CHROMIUMS)), None)
    if not chromium:
        pytest.skip("no Chromium is on PATH, so the report cannot be opened")
    with sync_playwright() as playwright:
        yield Tabs(playwright.chromium.launch(executable_path=chromium, args=["--disable-quic", "--disable-gpu"]))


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
