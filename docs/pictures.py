"""Takes the manual's pictures of the demo's reports. Run `uv run python docs/pictures.py`."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

DOCS = Path(__file__).resolve().parent


def report(site: Path, *arguments: str) -> str:
    subprocess.run(["arcledger", "report", *arguments, "--output", site], cwd=DOCS.parent / "data/demo", check=True)
    return (site / "index.html").as_uri()


def take(page: Page, name: str, height: int = 740) -> None:
    page.set_viewport_size({"width": 1366, "height": height})
    page.screenshot(path=DOCS / "pictures" / f"{name}.png")


def main() -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(device_scale_factor=1.5)
        page.goto(report(Path(folder, "experiments"), "experiments", "--control", "original"))
        take(page, "overview", 340)
        page.goto(front := report(Path(folder, "recordings"), "recordings/careful", "recordings/hasty"))
        page.get_by_role("link", name="Frontier", exact=True).click()
        page.wait_for_selector("#frontier")
        take(page, "frontier", 340)
        page.goto(front)
        page.locator("#agents").get_by_role("link", name="hasty").click()
        page.wait_for_selector("#costliest")
        take(page, "agent")
        page.locator("#costliest").get_by_role("link", name="Watch").first.click()
        page.wait_for_selector("body[data-ready]")
        page.fill("#find", "random")
        take(page, "viewer")
        page.get_by_role("link", name="Compare").click()
        page.wait_for_selector("#levels a")
        take(page, "compare")
        page.locator("#levels").get_by_role("link", name="level 3").click()
        page.wait_for_selector("body[data-ready]")
        page.click("#part")
        take(page, "pair", 590)


if __name__ == "__main__":
    main()
