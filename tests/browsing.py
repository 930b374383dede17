"""Opening the report in a real browser."""

from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from arc_agi.rendering import COLOR_MAP

MARKUP = "<img src=x onerror=alert(1)>"
PHONE = {"viewport": {"width": 320, "height": 640}, "color_scheme": "dark"}
LAPTOP = {"viewport": {"width": 1366, "height": 650}}
CANVAS = """(canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, 64, 64);
    return [...data].map((byte) => byte.toString(16).padStart(2, "0")).join("").toUpperCase();
}"""
BOARD = f"() => ({CANVAS})(document.getElementById('board'))"


def pixels(grid):
    return "".join(COLOR_MAP[cell][1:] for row in grid for cell in row)


class Tabs:
    """Keeps a tab open for each device. A new one needs a new process, and has to compile plotly.js again."""

    def __init__(self, browser):
        self.new_page, self._idle = browser.new_page, defaultdict(list)

    @contextmanager
    def lend(self, device):
        idle = self._idle[repr(device)]
        page = idle.pop() if idle else self.new_page(**device)
        yield page
        if not page.is_closed():
            page.goto("about:blank")
            idle.append(page)


@contextmanager
def opened(browser, root, name, **device):
    """A test that changes the tab itself, such as its clock, must close it."""
    base, troubles = root.as_uri() if isinstance(root, Path) else root, []
    listeners = {
        "console": lambda message: message.type == "error" and troubles.append(message.text),
        "pageerror": lambda error: troubles.append(error),
        "dialog": lambda dialog: troubles.append(dialog),
        "requestfailed": lambda request: "ABORTED" in request.failure or troubles.append(request),
        "request": lambda request: request.url.startswith(base) or troubles.append(request.url),
    }
    with browser.lend(device) as page:
        for event, listener in listeners.items():
            page.on(event, listener)
        page.goto(f"{base}/{name}")
        if name.startswith(("runs/", "pair.html#")):
            page.wait_for_selector("body[data-ready]")
        yield page
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert troubles == []


def only_viewer(root):
    (file,) = root.glob("runs/*")
    return f"runs/{file.name}"


def figures_in(page, table):
    rows = page.locator(f"#{table} tbody tr").all()
    return [(row.locator("th").inner_text(), row.locator(".main").inner_text()) for row in rows]
