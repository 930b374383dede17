"""Two agents and two runs side by side, in a real browser, against what the commands say."""

import re
import shlex
from random import Random

import pytest
from playwright.sync_api import expect

from browsing import CANVAS, LAPTOP, MARKUP, PHONE, opened, pixels
from projects import QuickProject
from scripted import Play, card_of, new_id, write_games, write_json
from support import GAMES, OLD, UP, cli, cli_rows, column, load_whole, read_lines, record, winning

DETOUR = len(winning(1)) + 2  # The step at which the slow agent leaves the shortest way.
GAME_IDS = [f"g{number:03}-v1" for number in range(18)]


def texts(page, section):
    return [row.locator("th, td.n").all_inner_texts() for row in page.locator(f"#{section} tbody tr").all()]


def assert_equals_the_command(page, *arguments, **options):
    done = cli("compare", *arguments, "--format", "json", **options)
    overall, *rows = cli_rows("compare", *arguments, **options)
    totals = [f"{overall['a']:.2f}", f"{overall['b']:.2f}", f"{overall['difference']:+z.2f}"]
    expect(page.locator("#score-a, #score-b, #difference")).to_have_text(totals)
    for scope, section in {"game": "by-game", "level": "levels"}.items():
        shown = [row[1:] for row in texts(page, section)]
        own = (row for row in rows if row["scope"] == scope)
        said = [[f"{round(row['difference'], 9):+z.2f}", f"{row['a']:.2f}", f"{row['b']:.2f}"] for row in own]
        # The page goes on to ten levels, where the command stops once the difference is explained.
        assert sorted(shown if scope == "game" else shown[: len(said)]) == sorted(said)
    return done.stderr


@pytest.fixture(scope="module")
def plays(tmp_path_factory):
    """Four passes each of two agents, of which one takes a detour on level 2, and a person's play."""
    folder, way = tmp_path_factory.mktemp("plays"), winning()
    files = {}
    for number in range(4):
        slow = [*way[: DETOUR - 1], *[UP] * (20 + number), *way[DETOUR - 1 :]]
        for agent, play in {"quick": way, MARKUP: slow}.items():
            (files[agent, number],), card = record(folder / agent, play, reasoning={"why": f"{agent} goes on"})
            about = {"opaque": {"patience": len(agent), "seed": number}}
            write_json(files[agent, number].with_name("scorecard.json"), card.model_dump(mode="json") | about)
    record(folder / "people", winning(1))
    reading = ["quick", MARKUP, "--environments", GAMES]
    cli("report", *reading, "--humans", "people", "--output", "site", cwd=folder)
    return folder, reading, files


@pytest.mark.parametrize(("place", "device"), [("disk", PHONE), ("server", LAPTOP)])
def test_clicks_lead_from_the_overview_to_the_step_where_two_runs_part(browser, serve, plays, place, device):
    folder, reading, files = plays
    with opened(
        browser, folder / "site" if place == "disk" else serve(folder / "site"), "index.html", **device
    ) as page:
        page.locator("#agents tr", has_text=MARKUP).get_by_role("link", name="Compare").click()
        said = assert_equals_the_command(page, "quick", MARKUP, *reading, cwd=folder)
        assert page.inner_text("#answer") in said and "B is worse" in said
        expect(page.locator("#settings .setting")).to_have_text(["patience", "5", str(len(MARKUP))])
        ends = page.evaluate("charts[0].figure.data.map((curve) => curve.y.at(-1).toFixed(2))")
        assert ends == page.locator("#score-a, #score-b").all_inner_texts()

        page.locator("#levels").get_by_role("link", name="level 2").click()
        expect(page.locator("#parting")).to_have_text("They first part at action 2 of level 2.")
        page.click("#part")
        expect(page.locator(".side .step")).to_have_text([f"Step {DETOUR}"] * 2)
        expect(page.locator(".side .action")).to_have_text(["RIGHT", "UP"])
        expect(page.locator(".thought")).to_have_text(["quick goes on", f"{MARKUP} goes on"])
        for side, agent in {"a": "quick", "b": MARKUP}.items():
            recorded = read_lines(files[agent, 0])[DETOUR]["data"]["frame"][-1]
            assert page.eval_on_selector(f"#side-{side} .board", CANVAS) == pixels(recorded)
            expect(page.locator(f"#side-{side} .board")).to_be_in_viewport(ratio=1)
        expect(page.locator("#next")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.locator("#thought-b").bounding_box()["width"] > 200 and not page.locator("img").count()

        page.wait_for_url("**step=2")
        ids = re.findall(r"[ab]=([0-9a-f]{16}-1)", page.url)
        assert cli_rows("diff", *ids, *reading, cwd=folder)[0]["step"] == DETOUR
        page.reload()
        expect(page.locator(".side .step")).to_have_text([f"Step {DETOUR}"] * 2)
        page.locator("#side-b .step").click()
        expect(page.locator("#link")).to_contain_text(f"{DETOUR} of")
        expect(page.locator("#action")).to_have_text("UP")


def test_a_viewer_leads_to_any_other_run_of_its_game(browser, plays):
    folder, _, files = plays
    (run,) = column(load_whole(files["quick", 0]), "SELECT left(recording_hash, 16) FROM runs")
    with opened(browser, folder / "site", f"runs/{run}-1.html#step=5") as page:
        expect(page.locator("#other option", has_text="(the best)")).to_have_count(1)
        page.select_option("#other", page.locator("#other optgroup[label=People] option").get_attribute("value"))
        page.click("#compare")
        expect(page.locator(".side .step")).to_have_text(["Step 5"] * 2)
        page.keyboard.press("d")
        expect(page.locator(".side .action")).to_have_text(["RIGHT", "Ended"])
        page.select_option("#from", "3")
        expect(page.locator("#detour")).to_contain_text("B never reached level 3. It stalled on level 2")
        page.select_option(
            "#side-b .choice", page.locator("#side-b option", has_text=MARKUP).first.get_attribute("value")
        )
        expect(page.locator("#parting")).to_contain_text("From level 3 on, their actions are the same.")
        page.keyboard.press("ArrowRight")
        assert len(set(page.locator(".side .step").all_inner_texts())) == 2
        assert len({page.eval_on_selector(f"#side-{side} .board", CANVAS) for side in "ab"}) == 1


def test_a_swipe_over_a_chart_scrolls_and_only_a_tap_clicks(browser, plays):
    (name,) = (f"agents/{file.name}" for file in plays[0].glob("site/agents/quick*"))
    with opened(browser, plays[0] / "site", name, **PHONE, has_touch=True, is_mobile=True) as page:
        point = page.locator("figure", has_text="Trend").locator(".point").first
        point.evaluate("point => point.scrollIntoView({block: 'center'})")
        box, before, address = point.bounding_box(), page.evaluate("scrollY"), page.url
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        touch = page.context.new_cdp_session(page)
        touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]})
        for distance in range(20, 200, 20):
            touch.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [{"x": x, "y": y + distance}]})
        page.wait_for_timeout(200)
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        page.wait_for_function(f"scrollY < {before} - 100")
        page.wait_for_timeout(500)
        assert page.url == address
        point.tap(force=True)
        page.wait_for_url("**#scorecard=*")


def write_experiments(folder, count):
    """Scripted cards: `count` agents in five families, with three passes each."""
    chance = Random(0)
    for agent in range(count):
        for number in range(3):
            plays = [Play(chance.randint(0, 1 + agent % 4), game_id, chance.randint(4, 7)) for game_id in GAME_IDS]
            about = {"opaque": {"rate": agent}, "agent": f"family{agent % 5}", "open_at": f"2026-06-{agent + 1:02}"}
            write_json(folder / f"{agent}-{number}.json", card_of(plays, card_id=new_id(chance), **about))


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowd")
    write_experiments(folder / "cards", 30)
    write_games(folder / "games", GAME_IDS)
    sources, splits = {"cards": {"path": "../cards"}}, {"held": ["g000", "g001", GAME_IDS[2]]}
    project = QuickProject.make(folder / "ledger", environments=["../games"], recordings=sources, splits=splits)
    project.build()
    cli("stage", "report", cwd=project.root)
    return project


def test_thirty_agents_have_their_own_colours_and_intervals(browser, crowd):
    names = "#agents tbody .agent"
    with opened(browser, crowd.root / "data/report", "index.html") as page:
        expect(page.locator("#agents .interval")).to_have_count(30)
        assert len(set(page.eval_on_selector_all(names, "all => all.map((name) => name.style.cssText)"))) == 30
    with opened(browser, crowd.root / "data/report", f"games/{GAME_IDS[0]}.html") as page:
        read = "all => all.map((key) => [key.textContent, key.style.getPropertyValue('--agent')])"
        charted, listed = (dict(page.eval_on_selector_all(each, read)) for each in (".legend button", names))
        assert len(charted) == 13 and charted.items() - listed.items() == {("Baseline", charted["Baseline"])}
        expect(page.locator(".chart").first.locator(".barlayer .trace")).to_have_count(1)
        page.select_option("#filter-recorded", "yes")
        expect(page.locator("#runs tbody tr")).to_have_count(0)


def test_a_split_and_a_pair_that_is_left_to_the_command(browser, crowd):
    with opened(browser, crowd.root / "data/report", "compare.html") as page:
        assert (
            page.evaluate("Object.values(figures.pairs).filter((pair) => pair.sentences).length") <= 2 * 2 * 3 * 30
        )  # Both ways, on two sets of games.
        page.select_option("#games", "held")
        for _ in range(2):
            sides = page.input_value("#a"), page.input_value("#b")
            assert page.inner_text("#answer") in assert_equals_the_command(
                page, *sides, "--games", "held", cwd=crowd.root
            )
            page.click("#swap")
        unsampled = "figures.agents.findIndex((_, at) => at > 5 && !figures.pairs[`5 ${at} held`].sentences)"
        page.select_option("#a", index=5)
        page.select_option("#b", index=page.evaluate(unsampled))
        expect(page.locator("#answer")).to_have_count(0)
        assert "interval" in assert_equals_the_command(
            page, *shlex.split(page.inner_text(".command"))[2:], cwd=crowd.root
        )


def test_show_all_outlasts_sorting_and_going_back(browser, tmp_path):
    plays = [Play(1) for _ in range(120)]
    write_json(tmp_path / "cards/card.json", card_of(plays, card_id="all"))
    record(tmp_path / "old", winning(1, OLD), game_id=OLD)
    games = ["--environments", write_games(tmp_path / "games"), "--environments", GAMES]
    cli("report", tmp_path / "cards", tmp_path / "old", *games, "--output", tmp_path / "site")
    with opened(browser, tmp_path / "site", "games/aa01-v1.html") as page:
        page.click("#more")
        page.locator("#runs").get_by_role("button", name="Actions").click()
        page.get_by_role("link", name="Overview").click()
        expect(page.locator("#agents tr", has=page.get_by_role("link", name="old", exact=True))).to_contain_text(
            "1 superseded"
        )
        page.go_back()
        expect(page.locator("#runs tbody tr")).to_have_count(120)
