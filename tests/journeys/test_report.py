"""The report, in a real browser and from disk."""

import json
import shutil
from contextlib import contextmanager

import pytest
from arc_agi.rendering import COLOR_MAP
from playwright.sync_api import expect, sync_playwright

from support import DEMO, GAMES, INTO_LAVA, NEW, RESET, UP, cli, column, edited_json, load, read_lines, record, winning

MARKUP = "<img src=x onerror=alert(1)>"
SCRIPT = f"</script><b id=injected>{MARKUP}"
PLAY = [*INTO_LAVA, UP, RESET, *winning(2)]
BOARD = """() => {
    const { data } = document.getElementById("board").getContext("2d").getImageData(0, 0, 64, 64);
    return [...data].map((byte) => byte.toString(16).padStart(2, "0")).join("").toUpperCase();
}"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("no Chromium is on PATH, so the report cannot be opened")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    games = shutil.copytree(GAMES, folder / "games")
    with edited_json(games.joinpath(*NEW.split("-"), "metadata.json")) as metadata:
        metadata |= {"tags": [MARKUP], "title": MARKUP}
    (file,), _ = record(folder / MARKUP, PLAY, reasoning={"why": SCRIPT})
    (folder / MARKUP / f"{MARKUP}.jsonl").touch()
    record(folder / "people", winning(), [UP, *winning(2)], frames=False)
    paths = DEMO / "recordings/careful", DEMO / "recordings/hasty", folder / MARKUP
    cli("report", *paths, "--humans", folder / "people", "--environments", games, "--output", folder / "site")
    tables = load(*paths, humans=folder / "people", environments=games)
    (sha256,) = column(tables, "SELECT recording_hash FROM runs WHERE path = ?", str(file))
    return folder / "site", tables, read_lines(file), f"runs/{sha256[:16]}-1.html"


@contextmanager
def opened(browser, root, name, **device):
    page, troubles = browser.new_page(**device), []
    page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
    page.on("pageerror", troubles.append)
    page.on("dialog", troubles.append)
    page.on("requestfailed", troubles.append)
    page.on("request", lambda request: request.url.startswith(root.as_uri()) or troubles.append(request.url))
    page.goto(f"{root.as_uri()}/{name}")
    if name.startswith("runs/"):
        page.wait_for_selector("body[data-ready]")
    yield page
    page.close()
    assert troubles == []


@pytest.mark.parametrize("device", [{}, {"viewport": {"width": 375, "height": 700}, "color_scheme": "dark"}])
def test_every_kind_of_page_opens_cleanly(browser, site, device):
    root = site[0]
    names = [
        str(file.relative_to(root))
        for pattern in ("*.html", "runs/*", "games/[gl][ts]*")
        for file in root.glob(pattern)
    ]
    assert len(names) == 3 + 9 + 3
    for name in names:
        with opened(browser, root, name, **device) as page:
            expect(page.locator(".chart .plot-container")).to_have_count(page.locator(".chart").count())
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
            assert page.locator("img, #injected").count() == 0
            for link in set(page.eval_on_selector_all("a[href]", "links => links.map((link) => link.pathname)")):
                assert root.joinpath(link).exists()


def test_the_shown_scores_equal_the_tables(browser, site):
    root, tables, *_ = site

    def shown(table):
        rows = page.locator(f"#{table} tbody tr").all()
        return sorted((row.locator("th").inner_text(), row.locator(".main").inner_text()) for row in rows)

    def stored(query):
        return sorted(
            (name, "–" if score is None else f"{score:.2f}") for name, score in tables.execute(query).fetchall()
        )

    with opened(browser, root, "index.html") as page:
        assert shown("agents") == stored("SELECT agent, mean_score FROM agent_scores")
        assert shown("scorecards") == stored("SELECT scorecard_id, score FROM scorecard_scores")
        drawn = page.locator("figure", has=page.get_by_role("heading", name=MARKUP)).locator(".heatmap-label")
        levels = column(tables, "SELECT score FROM level_scores WHERE agent = ? ORDER BY level", MARKUP)
        expect(drawn).to_have_text([f"{score:.0f}" for score in levels])
    with opened(browser, root, f"games/{NEW}.html") as page:
        assert shown("runs") == stored(
            f"SELECT if(is_human, 'A person', agent), score FROM runs WHERE game_id = '{NEW}'"
        )


def test_stepping_the_viewer_draws_the_recorded_grids(browser, site):
    root, _, lines, name = site

    def pixels(step):
        frame = next(line["data"]["frame"] for line in reversed(lines[:step]) if line["data"]["frame"])
        return "".join(COLOR_MAP[cell][1:] for row in frame[-1] for cell in row)

    with opened(browser, root, name) as page:
        for step in range(1, len(lines) + 1):
            assert page.evaluate(BOARD) == pixels(step)
            page.keyboard.press("ArrowRight") if step % 2 else page.click("#next")
        expect(page.locator("#marks button")).to_have_text(["✕", "●", "▲", "▲"])
        page.locator("#marks .over").click()
        expect(page.locator("#state")).to_have_text("Game over")
        page.locator("#scrub").fill("2")
        assert page.evaluate(BOARD) == pixels(2)
        expect(page.locator("#changed")).to_have_text("128")
        page.wait_for_url("**#step=2")
        page.select_option("#speed", "30")
        page.locator("h1").click(position={"x": 1, "y": 1})
        page.keyboard.press("Space")
        expect(page.locator("#link")).to_have_text(f"{len(lines)} of {len(lines)}")
        expect(page.locator("#play")).to_have_text("Play")

    step, click = next((number, data) for number, (action, data) in enumerate(PLAY, 2) if action == 6)
    with opened(browser, root, f"{name}#step={step}") as page:
        assert page.evaluate(BOARD) == pixels(step)
        expect(page.locator("#action")).to_have_text(f"ACTION6 ({click['x']}, {click['y']})")
        ink = "([x, y]) => document.getElementById('overlay').getContext('2d').getImageData(x, y, 1, 1).data[3]"
        assert page.evaluate(ink, [click["x"] * 12 + 8, click["y"] * 12 + 6]) > 0


def test_markup_shows_as_text(browser, site):
    root, _, _, name = site
    with opened(browser, root, f"{name}#step=2") as page:
        assert json.loads(page.inner_text("#reasoning")) == {"why": SCRIPT}
        expect(page.locator("h1")).to_contain_text(MARKUP)
    with opened(browser, root, "findings.html") as page:
        expect(page.locator("#not-a-recording li")).to_contain_text(f"{MARKUP}.jsonl")
    with opened(browser, root, f"games/{NEW}.html") as page:
        expect(page.locator("p .badge")).to_have_text(MARKUP)
        assert MARKUP in page.locator(".legendtext").all_text_contents()


def test_the_page_says_what_was_left_out_and_other_folders_are_safe(tmp_path):
    record(tmp_path / "plays", winning(1), winning(2), frames=False)
    options = tmp_path / "plays", "--environments", GAMES, "--output"
    assert "not empty" in cli("report", *options, tmp_path, status=2).stderr
    for viewers in (2, 1):
        cli("report", *options, tmp_path / "site", "--viewers", viewers)
    (viewer,) = (tmp_path / "site/runs").iterdir()
    assert "arcledger replay" in viewer.read_text()
    assert "1 of 2 recorded runs have a viewer" in (tmp_path / "site/index.html").read_text()
