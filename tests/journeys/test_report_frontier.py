"""From where all runs stop to a word in a run's thoughts, and the rough edges on the way, in real browsers."""

import re
import shlex
import shutil
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from marionette_driver.keys import Keys
from playwright.sync_api import expect

from arcledger.report.addresses import page_of_agent
from browsing import BOARD, CANVAS, LAPTOP, MARKUP, PHONE, opened, pixels
from firefox import firefox
from scripted import Play, card_of, write_json
from support import DEMO, GAMES, NEW, ROOT, UP, cli, fetch, load_whole, read_lines, record, winning, write_lines
from writers import as_writer

STUCK, KEEN = (f"duck-harness (20260601_120000_{name})" for name in ("stuck", "keen"))
FINAL = "I never found the SWITCH."


def thought(step):
    return f"Step {step}." + "\nI look around." * 60 + ("\nIs that a Switch? A switch!" if step == 9 else "")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """One agent stalls on level 2 and thinks aloud. The other wins, and a third has a card that counts more."""
    folder = tmp_path_factory.mktemp("frontier")
    (stuck,), _ = record(folder / "played", [*winning(1), *[UP] * 4])
    events = [
        event | {"analysis_step": n} if n else event for n, event in enumerate(as_writer("duck", read_lines(stuck)))
    ]
    said = {step: thought(step) for step in range(1, 12)} | {12: FINAL}
    events += [
        {"type": "analysis", "action_num": 11, "analysis_step": n, "transcript": text} for n, text in said.items()
    ]
    write_lines(folder / "runs" / STUCK / f"{NEW}_p0_events.jsonl", events)
    (keen,), _ = record(folder / "runs" / KEEN, winning(), reasoning={"why": "Onwards."})
    record(folder / "runs" / KEEN, [*winning(2), UP, *winning(start=2)], frames=False)
    short = Play(0, NEW, after=9)
    write_lines(folder / "runs" / MARKUP / short.name(), short.lines()[:6])
    write_json(folder / "runs" / MARKUP / "scorecard.json", card_of([short], opaque={"rate": 1}))
    shutil.copytree(DEMO / "recordings/faulty", folder / "runs/faulty")
    cli("report", folder / "runs", "--agent", "{folder}", "--environments", GAMES, "--output", folder / "site")
    tables = load_whole(folder / "runs", agent="{folder}")
    ids = fetch(tables, "SELECT agent, left(recording_hash, 16) || '-1' AS id FROM runs ORDER BY actions DESC")
    return SimpleNamespace(
        folder=folder, root=folder / "site", tables=tables, ids={row["agent"]: row["id"] for row in ids}, keen=keen
    )


def test_the_frontier_counts_what_the_runs_did(site):
    query = """SELECT runs_reached, runs_completed, agents_completed, best_actions, points, points_behind
        FROM level_frontier WHERE game_id = ? ORDER BY level"""
    best = [len(winning(level + 1, start=level)) for level in range(4)]
    assert site.tables.execute(query, [NEW]).fetchall() == [
        (4, 3, 2, best[0], 10 / 4, 90 / 4),
        (3, 2, 1, best[1], 20 / 4, 70 / 4),
        (2, 2, 1, best[2], 0, 0),
        (2, 2, 1, best[3], 0, 0),
    ]


@pytest.mark.parametrize("device", [LAPTOP, PHONE])
def test_clicks_lead_from_the_overview_to_a_word_and_its_address_opens_there(browser, site, device):
    with opened(browser, site.root, "index.html", **device) as page:
        page.get_by_role("link", name="Frontier", exact=True).click()
        page.locator("#frontier tr", has_text=NEW).get_by_role("link", name="2/3").click()
        expect(page.locator("#runs tbody th")).to_have_text([STUCK])
        expect(page.locator("#through")).to_contain_text(f"One that got through: {KEEN}")
        page.locator("#runs").get_by_role("link", name="Watch").click()
        page.wait_for_selector("body[data-ready]")
        page.keyboard.press("/")
        page.keyboard.type("switch")
        expect(page.locator("#link, #found, #thought mark")).to_have_text(["9 of 11", "1 of 3", "Switch", "switch"])
        page.keyboard.press("Enter")
        expect(page.locator("mark.current")).to_have_text("switch")
        expect(page.locator("mark.current")).to_be_in_viewport()
        page.wait_for_url("**#step=9&find=switch&match=2")
        address = page.url.removeprefix(f"{site.root.as_uri()}/")
        page.click("#next-match")
        expect(page.locator("#final-thought mark.current")).to_be_in_viewport()
        page.click("#next-match")
        page.click("#previous-match")
        expect(page.locator("#found")).to_have_text("3 of 3")
    with opened(browser, site.root, address, **device) as page:
        expect(page.locator("mark.current")).to_have_text("switch")
        expect(page.locator("mark.current")).to_be_in_viewport()
        assert page.inner_text("#thought") == thought(9)


def test_the_manuals_query_gives_addresses_that_open_on_each_match(browser, site):
    manual = "".join(page.read_text() for page in ROOT.glob("docs/**/*.md"))
    (query,) = (block for block in re.findall(r"```sql\n(.+?)```", manual, re.DOTALL) if "find=" in block)
    marked = []
    for row in fetch(site.tables, query):
        with opened(browser, site.root, row["address"]) as page:
            marked.append(page.inner_text("mark.current"))
    assert marked == ["Switch", "SWITCH"]


def test_the_games_can_be_sorted(browser, site):
    with opened(browser, site.root, "frontier.html") as page:
        rows = fetch(site.tables, "FROM level_frontier WHERE runs_reached > 0 ORDER BY game_id, level")
        page.get_by_role("button", name="Game id").click()
        page.reload()
        expect(page.locator("#frontier .cell a")).to_have_text(
            [f"{r['runs_completed']}/{r['runs_reached']}" for r in rows]
        )
        page.get_by_role("button", name="Furthest").click()
        expect(page.locator("#frontier tbody .n:last-child")).to_have_text(["4 of 4", "2 of 4"])


def test_a_level_that_one_side_never_reached_opens_where_it_stalled(browser, site):
    with opened(browser, site.root, "compare.html", **PHONE) as page:
        page.select_option("#a", KEEN)
        page.select_option("#b", STUCK)
        expect(page.locator("#a option:checked, #b option:checked")).to_have_text(["keen", "stuck"])
        expect(page.locator("#about-settings")).to_contain_text("The files of A and B state no settings")
        page.locator("#levels").get_by_role("link", name="level 4").click()
        expect(page.locator("#detour")).to_contain_text("B never reached level 4, so this opens on level 2")
        scores = [
            "On level 2: scored 115.00 · Level 4: scored 115.00",
            "On level 2: scored 0.00 · Level 4: not reached",
        ]
        expect(page.locator(".on-level")).to_have_text(scores)
        expect(page.locator(".named b, .thought")).to_have_text(["A", "Onwards.", "B", thought(8)])
        expect(page.locator(".no-frame:visible")).to_have_count(0)
        step = next(number for number, (action, _) in enumerate(winning(), 1) if action == 6)
        page.locator("#scrub").fill(str(step - len(winning(1))))
        for key, line in ((".", step), (",", step - 1)):
            page.keyboard.press(key)
            assert page.eval_on_selector("#side-a .board", CANVAS) == pixels(
                read_lines(site.keen)[line]["data"]["frame"][-1]
            )


def test_two_runs_say_where_they_really_part_and_how_to_get_missing_frames(browser, site):
    (framed,) = (run["id"] for run in fetch(site.tables, _IDS, KEEN, True))
    (bare,) = (run["id"] for run in fetch(site.tables, _IDS, KEEN, False))
    with opened(browser, site.root, f"runs/{framed}.html#step=9") as page:
        page.focus("#next")
        for key in ("Tab", "Tab", "ArrowRight", "ArrowRight"):
            page.keyboard.press(key)
        assert page.input_value("#other") and "runs/" in page.url
        page.select_option("#other", bare)
        page.click("#compare")
        expect(page.locator(".side .step")).to_have_text(["Step 9"] * 2)
        expect(page.locator("#from")).to_have_value("2")
        expect(page.locator("#parting")).to_have_text("They first part at action 1 of level 3.")
        expect(page.locator("#restoring")).to_contain_text("replace each PATH_TO")
        words = shlex.split(page.inner_text(".command"))[1:]
    homes = {"PATH_TO/runs": site.folder / "runs", "data/demo/environment_files": GAMES}
    cli(*(homes.get(word, word) for word in words), cwd=site.folder)
    with opened(browser, site.folder / f"run-{framed}", f"pair.html#game={NEW}&a={framed}&b={bare}&step=3") as page:
        assert len({page.eval_on_selector(f"#side-{side} .board", CANVAS) for side in "ab"}) == 1


_IDS = """SELECT left(recording_hash, 16) || '-1' AS id FROM recordings WHERE agent = ? AND has_frames = ?"""


def test_the_last_choice_wins_however_slowly_an_earlier_one_loads(browser, site):
    keen, stuck, other = (site.ids[agent] for agent in (KEEN, STUCK, MARKUP))
    with opened(browser, site.root, f"pair.html#game={NEW}&a={keen}&b={keen}&step=1") as page:
        page.evaluate("(id) => void footages.set(id, new Promise((resolve) => (window.arrive = resolve)))", stuck)
        page.select_option("#side-b .choice", stuck)
        page.select_option("#side-b .choice", other)
        expect(page.locator("#thought-b h2")).to_contain_text(MARKUP)
        page.evaluate("async (id) => { footages.delete(id); arrive(await footageOf(id)); }", stuck)
        page.keyboard.press("ArrowRight")
        page.wait_for_url("**step=2")
        assert (other in page.url, page.inner_text("#thought-b .thought")) == (True, "")


def test_what_is_unknown_or_missing_is_said(browser, site, tmp_path):
    with opened(browser, site.root, "compare.html#a=nobody") as page:
        expect(page.locator("#nothing")).to_contain_text("no agent nobody")
        page.select_option("#a", MARKUP)
        expect(page.locator("#settings tbody tr")).to_have_count(0)
    with opened(browser, site.root, f"pair.html#game={NEW}&a=nobody&b={site.ids[KEEN]}") as page:
        expect(page.locator("#nothing")).to_contain_text("no play of nobody")
    with opened(browser, site.root, f"runs/{site.ids[MARKUP]}.html") as page:
        expect(page.locator(".heading")).to_contain_text("9 actions, of which the last 4 are missing from the")
    copy, page = shutil.copytree(site.root, tmp_path / "site"), browser.new_page()
    (copy / f"runs/{site.ids[STUCK]}.html").unlink()
    page.goto(f"{copy.as_uri()}/pair.html#game={NEW}&a={site.ids[KEEN]}&b={site.ids[STUCK]}")
    expect(page.locator("#side-b .no-frame")).to_contain_text(f"lacks runs/{site.ids[STUCK]}.html")
    (copy / f"games/{NEW}.js").unlink()
    page.goto(f"{copy.as_uri()}/runs/{site.ids[KEEN]}.html")
    expect(page.locator("#missing")).to_contain_text(f"lacks games/{NEW}.js")
    page.close()


def test_a_rejected_play_a_finding_and_a_total_lead_somewhere(browser, site):
    with opened(browser, site.root, "findings.html") as page:
        page.locator("#frame-shape").get_by_role("link", name=NEW).click()
        expect(page.locator("#baseline .main")).to_have_text(["9", "15", "24", "18"])
        page.locator("#rejected").get_by_role("link", name="faulty").click()
        expect(page.get_by_role("link", name="not counted")).to_have_count(2)
    with opened(browser, site.root, page_of_agent(KEEN)) as page:
        expect(page.locator("#working dd")).to_have_text("(100.00 + 100.00) ÷ 2 = 100.00")


def test_a_chart_is_saved_in_light_colours_with_its_title_axes_and_legend(browser, site):
    with opened(browser, site.root, f"games/{NEW}.html", **PHONE) as page:
        assert page.locator(".save").count() == page.locator(".chart").count() == 2
        with page.expect_download() as saving:
            page.locator("figure", has_text="Progression").get_by_role("button", name="Save as SVG").click()
        svg = ElementTree.parse(saving.value.path()).getroot()
    texts = " ".join(svg.itertext())
    for words in (f"{NEW}: Progression", "Actions so far", "Levels completed", "Baseline", "keen", MARKUP):
        assert words in texts
    assert "rgb(255, 255, 255)" in svg.find("{*}rect").get("style")


@pytest.mark.parametrize("place", ["disk", "server"])
def test_the_main_journeys_pass_in_firefox(site, serve, tmp_path, place):
    base = site.root.as_uri() if place == "disk" else serve(site.root)
    with firefox(tmp_path / "profile") as fox:
        fox.driver.navigate(f"{base}/index.html")
        fox.click("nav a[href='frontier.html']")
        fox.click(f"#frontier a[href^='games/{NEW}.html#level=2']")
        fox.shows("#runs tbody th", STUCK)
        fox.find(".chart .main-svg")
        fox.click("#runs .watch")
        fox.find("body[data-ready] #find").send_keys("switch", Keys.ENTER)
        fox.shows("#link, #found, mark.current", "9 of 11", "2 of 3", "switch")
        fox.driver.navigate(f"{base}/runs/{site.ids[KEEN]}.html#step=1")
        fox.find("body[data-ready]")
        fox.driver.navigate(f"{base}/runs/{site.ids[STUCK]}.html#step=9&find=switch&match=3")
        fox.shows("#final-thought mark.current", "SWITCH")

        fox.click("nav a[href$='compare.html']")
        fox.find("#answer")
        fox.value(f"location.hash = new URLSearchParams({{a: {KEEN!r}, b: {STUCK!r}}}).toString()")
        fox.shows("#score-a, #score-b", "100.00", "10.00")
        fox.click("#levels a")
        fox.click("body[data-ready] #part")
        fox.shows(".side .action", "RIGHT", "UP")
        fox.click("#side-a .step")
        fox.shows("#action", "RIGHT")
        step = int(fox.find("#link").text.split()[0])
        assert fox.value(f"({BOARD})()") == pixels(read_lines(site.keen)[step]["data"]["frame"][-1])
