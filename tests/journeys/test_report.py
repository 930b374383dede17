"""The report, in a real browser: from disk, and from a server under a sub-path."""

import shlex
import shutil
import zipfile
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from arcledger.report.addresses import page_of_agent
from browsing import BOARD, LAPTOP, MARKUP, PHONE, figures_in, only_viewer, opened, pixels
from support import (
    DEMO,
    GAMES,
    INTO_LAVA,
    NEW,
    OLD,
    RESET,
    UP,
    cli,
    column,
    edited_json,
    load_whole,
    read_lines,
    record,
    rewrite,
    winning,
    write_lines,
)
from writers import as_writer

SCRIPT = f"</script><b id=injected>{MARKUP}"
LEFT, RIGHT = (3, {}), (4, {})
# One action after the game is over, two levels, and then idle and repeated actions on the third.
PLAY = [*INTO_LAVA, UP, RESET, *winning(2), UP, UP, RIGHT, LEFT]
STEPS = len(PLAY) - 1
THIRD_LEVEL = STEPS - 3  # Its first step.
UNCOUNTED = len(INTO_LAVA) + 1


def thought_at(step):
    return f'Step {step} says "hello" {SCRIPT}' + "\nand goes on" * 80


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    games = shutil.copytree(GAMES, folder / "games")
    with edited_json(games.joinpath(*NEW.split("-"), "metadata.json")) as metadata:
        metadata |= {"tags": [MARKUP], "title": MARKUP}

    def add_thoughts(lines):
        for step, line in enumerate(lines[1:UNCOUNTED] + lines[UNCOUNTED + 1 :], 1):
            line["data"]["action_input"]["reasoning"] = {"why": thought_at(step), "confidence": 0.5}

    (file,), _ = record(folder / MARKUP, PLAY)
    rewrite(file, add_thoughts)
    (folder / MARKUP / f"{MARKUP}.jsonl").write_text("version https://git-lfs\n")
    record(folder / "people", winning(), [UP, *winning(2)], frames=False)
    paths = DEMO / "recordings/careful", DEMO / "recordings/hasty", DEMO / "recordings/faulty", folder / MARKUP
    root = folder / "under/a path"
    cli("report", *paths, "--humans", folder / "people", "--environments", games, "--output", root)
    tables = load_whole(*paths, humans=folder / "people", environments=games)
    (sha256,) = column(tables, "SELECT recording_hash FROM runs WHERE path = ?", str(file))
    return SimpleNamespace(root=root, tables=tables, lines=read_lines(file), run=f"runs/{sha256[:16]}-1.html")


@pytest.mark.parametrize("device", [LAPTOP, PHONE])
def test_every_kind_of_page_opens_cleanly(browser, site, device):
    patterns = "*.html", "agents/*", "runs/*", "games/[gl][ts]*.html"
    names = [str(file.relative_to(site.root)) for pattern in patterns for file in site.root.glob(pattern)]
    assert len(names) == 8 + 4 + 12 + 3
    # Four viewers stand for all. A narrow screen is where a page breaks, so a laptop gets every other one.
    for name in sorted(names)[: -8 : 1 if device is PHONE else 2]:
        with opened(browser, site.root, name, **device) as page:
            expect(page.locator(".chart .plot-container")).to_have_count(page.locator(".chart").count())
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
            assert page.locator("img, #injected").count() == 0
            for link in page.eval_on_selector_all("a[href]", "all => all.map((a) => decodeURI(a.pathname))"):
                assert Path(link).is_file()
            wide = "all => all.filter((box) => box.scrollWidth > box.clientWidth + 1).length"
            expect(page.locator(".sideways:visible")).to_have_count(page.eval_on_selector_all(".scroll:visible", wide))
            if name.startswith("runs/"):
                for part in ("#play", "#link", "#action"):
                    expect(page.locator(part)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("place", ["disk", "server"])
def test_clicks_lead_from_the_overview_to_a_thought_and_back(browser, site, serve, place):
    served = f"{serve(site.root.parents[1])}/under/a%20path"
    with opened(browser, site.root if place == "disk" else served, "index.html") as page:
        page.locator("#agents").get_by_role("link", name=MARKUP).click()
        expect(page.locator("h1")).to_have_text(MARKUP)
        page.locator("#games").get_by_role("link", name=NEW).click()
        expect(page.locator("#runs tbody th")).to_have_text([MARKUP])
        page.locator("#agents tr", has_text=MARKUP).locator(".cell a").nth(2).click()
        expect(page.locator("#runs tbody tr")).to_contain_text(["Stalled here"])
        page.locator("#runs").get_by_role("link", name="Watch").click()
        expect(page.locator("#thought")).to_have_text(thought_at(THIRD_LEVEL))
        page.locator("#actions a", has_text="Repeated").click()
        page.keyboard.press("ArrowLeft")
        page.wait_for_url(f"**#step={STEPS - 1}")
        page.go_back()
        expect(page.locator("#filter-level")).to_have_value("3")
        page.go_forward()
        expect(page.locator("#thought")).to_have_text(thought_at(STEPS - 1))

        page.locator("#scorecard a").click()
        expect(page.locator("details[data-scorecard][open]")).to_contain_text(NEW)
        page.locator("#costliest tr", has_text="level 3").get_by_role("link", name="Watch").click()
        expect(page.locator("#link")).to_contain_text(f"{THIRD_LEVEL} of")


def test_the_shown_scores_equal_the_tables(browser, site):
    def stored(query):
        rows = site.tables.execute(query).fetchall()
        return sorted(
            (name, "–" if low is None else f"{low:.2f}" + (f" to {high:.2f}" if low != high else ""))
            for name, low, high in rows
        )

    with opened(browser, site.root, "index.html") as page:
        assert sorted(figures_in(page, "agents")) == stored("SELECT agent, mean_score, score_ceiling FROM agent_scores")
        assert sorted(figures_in(page, "scorecards")) == stored(
            "SELECT scorecard_id, score, score_ceiling FROM scorecard_scores"
        )
        drawn = page.locator("figure.map").first
        levels = "SELECT avg(score) FROM level_scores WHERE agent = ? AND is_best GROUP BY level ORDER BY level"
        means = column(site.tables, levels, drawn.locator(".agent").inner_text())
        expect(drawn.locator(".cell a")).to_have_text([f"{score:.0f}" for score in means])
        expect(page.locator("#agents tr", has_text="faulty")).to_contain_text("2 unscored")
    with opened(browser, site.root, f"games/{NEW}.html") as page:
        own = f"WHERE game_id = '{NEW}'"
        assert sorted(figures_in(page, "runs")) == stored(
            f"SELECT if(is_human, 'A person', agent), score, score FROM runs {own}"
        )
        assert sorted(figures_in(page, "agents")) == stored(
            f"SELECT agent, score, score_ceiling FROM agent_game_scores {own}"
        )
    with opened(browser, site.root, page_of_agent(MARKUP)) as page:
        # Level 1 took 15 actions against 9 and scores 36, level 2 scores 115, and the weights add up to 10.
        # The file that could not be read is the other half of the total.
        expect(page.locator("#split dd:not(.note)")).to_have_text(["13.30", "1.70", "15.00", "20.00", "50.00"])
        shares = [f"{count / (len(PLAY) - 1):.0%}" for count in (2, 1)]
        expect(page.locator("#waste dd:not(.note)")).to_contain_text([str(len(PLAY) - 1), *shares])


def test_a_games_runs_can_be_sorted_and_filtered(browser, site):
    with opened(browser, site.root, f"games/{NEW}.html") as page:
        page.select_option("#filter-agent", "careful")
        for order in ("DESC", "ASC"):
            page.locator("#runs").get_by_role("button", name="Actions").click()
            query = f"SELECT actions::TEXT FROM runs WHERE agent = 'careful' ORDER BY runs.actions {order}"
            expect(page.locator("#runs tbody td:nth-child(5)")).to_have_text(column(site.tables, query))
        page.reload()
        expect(page.locator("#runs tbody td:nth-child(5)")).to_have_text(column(site.tables, query))
        page.click("#clear")
        page.select_option("#filter-level", "3")
        page.select_option("#filter-result", "stalled")
        expect(page.locator("#runs tbody th")).to_have_text([MARKUP, "hasty", "A person"])


def test_an_agent_has_one_colour_everywhere(browser, site):
    read = "all => all.map((name) => [name.textContent, name.style.getPropertyValue('--agent')])"
    seen = set()
    for name in ("index.html", f"games/{NEW}.html", f"games/{OLD}.html", page_of_agent("hasty"), site.run):
        with opened(browser, site.root, name) as page:
            seen |= {tuple(pair) for pair in page.eval_on_selector_all(".agent", read)}
    seen = {(name, colour) for name, colour in seen if name in {"careful", "hasty", MARKUP}}
    assert len(seen) == len({colour for _, colour in seen}) == 3


def test_the_reference_pages(browser, site):
    with opened(browser, site.root, "baselines.html") as page:
        expect(page.locator("#release, #median")).to_have_text(["2026-04", "60"])
    with opened(browser, site.root, "people.html") as page:
        expect(page.locator(".chart .point")).to_have_count(4 + 2)
    with opened(browser, site.root, f"games/{OLD}.html") as page:
        page.locator("#successor a").click()
        expect(page.locator("h1")).to_have_text(NEW)
    with opened(browser, site.root, "findings.html") as page:
        expect(page.locator("#frame-shape")).to_contain_text("exclude")


def test_stepping_the_viewer_draws_the_recorded_grids(browser, site):
    frames = [line["data"]["frame"] for line in site.lines]
    assert [] in frames
    with opened(browser, site.root, site.run) as page:
        for step, frame in enumerate(frames, 1):
            assert page.is_visible("#no-frame") == (not frame)
            assert frame or set(page.evaluate(BOARD)) == {"0"}
            for _ in frame:
                page.keyboard.press(".")
            for grid in reversed(frame):
                assert page.evaluate(BOARD) == pixels(grid)
                page.keyboard.press(",")
            page.keyboard.press("ArrowRight") if step % 2 else page.click("#next")
        page.locator("#marks .over button").click()
        expect(page.locator("#state")).to_have_text("Game over")
        page.locator("#scrub").fill("1")
        assert page.evaluate(BOARD) == pixels(frames[1][-1])
        expect(page.locator("#changed")).to_have_text("128")
        page.wait_for_url("**#step=1")

    step, click = next((number, data) for number, (action, data) in enumerate(PLAY) if action == 6)
    with opened(browser, site.root, f"{site.run}#step={step}") as page:
        assert page.evaluate(BOARD) == pixels(frames[step][-1])
        texts = ["ACTION6 x={x} y={y}".format(**click), "CLICK row {y}, col {x}".format(**click)]
        expect(page.locator("#sent, #action")).to_have_text(texts)
        ink = "([x, y]) => document.getElementById('overlay').getContext('2d').getImageData(x, y, 1, 1).data[3]"
        assert page.evaluate(ink, [click["x"] * 12 + 8, click["y"] * 12 + 6]) > 0
        page.uncheck("#show-changes")
        page.keyboard.press(".")
        assert page.evaluate(BOARD) == pixels(frames[step + 1][0])
        assert page.evaluate(ink, [click["x"] * 12 + 8, click["y"] * 12 + 6]) == 0


def test_playing_shows_every_grid_and_stops_at_the_end(browser, site):
    watch = f"""() => {{
        window.seen = new Set();
        new MutationObserver(() => seen.add(({BOARD})())).observe(byId("grid-number"), {{ childList: true }});
    }}"""
    with opened(browser, site.root, site.run) as page:
        page.evaluate(watch)
        page.select_option("#speed", "30")
        page.click("#next")
        page.keyboard.press("Space")
        expect(page.locator("#link")).to_have_text(f"{STEPS} of {STEPS}", timeout=60_000)
        expect(page.locator("#play")).to_have_text("Play")
        assert set(page.evaluate("[...seen]")) >= {
            pixels(grid) for line in site.lines for grid in line["data"]["frame"]
        }


def test_a_slow_click_on_an_action_arrives_during_playback(browser, site):
    with opened(browser, site.root, site.run) as page, page:
        page.clock.install()
        page.select_option("#speed", "2")
        page.click("#play")
        page.locator("#actions a[href='#step=3']").hover()
        page.mouse.down()
        page.clock.run_for(6_000)
        page.mouse.up()
        expect(page.locator("#link")).to_have_text(f"3 of {STEPS}")
        expect(page.locator("#play")).to_have_text("Play")


def test_the_keyboard_reaches_the_marks_and_each_thought_starts_at_its_top(browser, site):
    with opened(browser, site.root, f"{site.run}#step=2") as page:
        assert page.inner_text("#thought") == thought_at(2)
        assert page.eval_on_selector("#reading", "box => { box.scrollTop = 300; return box.scrollTop }") == 300
        page.keyboard.press("n")
        assert page.eval_on_selector("#reading", "box => box.scrollTop") == 0
        expect(page.locator("#thought")).to_have_text(thought_at(3))
        expect(page.locator("#marks button.label")).to_have_text(["Idle2", "Repeated1", "Game over1", "Reset1"])
        page.locator("#marks button.label", has_text="Repeated").press("Space")
        expect(page.locator("#effect")).to_have_text("Repeated")
        expect(page.locator("#play")).to_have_text("Play")
        page.keyboard.press("s")
        expect(page.locator("#link")).to_contain_text(f"{THIRD_LEVEL} of")


def test_no_mark_covers_another_and_an_unknown_change_is_not_zero(browser, tmp_path):
    (file,), _ = record(tmp_path / "toolkit", [RIGHT, UP, LEFT, UP] * 40 + [*INTO_LAVA, RESET] * 5)
    write_lines(tmp_path / "plays" / f"{NEW}.agent.recording.jsonl", as_writer("agents-2026", read_lines(file)))
    cli("report", tmp_path / "plays", "--environments", GAMES, "--output", tmp_path / "site")
    with opened(browser, tmp_path / "site", only_viewer(tmp_path / "site"), **PHONE) as page:
        expect(page.locator("#action, #changed")).to_have_text(["RIGHT", "–"])
        expect(page.locator(".lane:has(button)")).to_have_count(4)
        boxes = page.eval_on_selector_all(
            ".lane button", "all => all.map((mark) => mark.getBoundingClientRect().toJSON())"
        )
        for one, other in combinations(boxes, 2):
            width = min(one["right"], other["right"]) - max(one["left"], other["left"])
            assert one["top"] != other["top"] or width < 0.1


def test_markup_shows_as_text(browser, site):
    with opened(browser, site.root, f"{site.run}#step=2") as page:
        page.get_by_text("The reasoning field").click()
        expect(page.locator("#reasoning dd")).to_have_text(["0.5", thought_at(2)])
        expect(page.locator("h1")).to_contain_text(MARKUP)
    with opened(browser, site.root, "findings.html") as page:
        expect(page.locator("#not-a-recording li")).to_contain_text(f"{MARKUP}.jsonl")
    with opened(browser, site.root, f"games/{NEW}.html") as page:
        expect(page.locator("#about .badge")).to_have_text(MARKUP)
        assert MARKUP in page.locator(".legend button").all_text_contents()
        page.locator(".barlayer .trace").nth(0).scroll_into_view_if_needed()
        trace = page.evaluate(
            "name => charts[0].figure.data.findIndex((bars) => bars.legendgroup.endsWith(name))", MARKUP
        )
        page.locator(".barlayer .trace").nth(trace).locator(".point").first.hover(force=True)
        expect(page.locator(".hovertext")).to_contain_text(MARKUP)


def command_on(page):
    words = shlex.split(page.inner_text(".command"))
    assert words[0] == "arcledger"
    return words[1:]


def test_the_command_on_the_page_opens_a_run_that_was_left_out(browser, tmp_path):
    record(tmp_path / "it's mine", winning(1), winning(2), frames=False)
    games = shutil.copytree(GAMES, tmp_path / "games")
    cli("report", "it's mine", "--environments", games, "--budget", 5, "--viewers", 1, "--output", "site", cwd=tmp_path)
    with opened(browser, tmp_path / "site", "index.html") as page:
        expect(page.locator("#viewers")).to_contain_text("1 of 2 recorded plays have a viewer")
        expect(page.locator("#agents")).to_contain_text("budget 5×")
    with opened(browser, tmp_path / "site", f"games/{NEW}.html") as page:
        page.get_by_role("button", name="Get the command").click()
        cli(*command_on(page), cwd=tmp_path)
    (own,) = tmp_path.glob("run-*")
    with opened(browser, own, only_viewer(own)) as page:
        expect(page.locator(".heading")).to_contain_text("Score 30.00 · budget 5×")


@pytest.mark.parametrize(("option", "player"), [(["--agent", "v12"], "v12"), (["--humans"], "A person")])
def test_the_command_on_the_page_restores_frames_inside_an_archive(browser, tmp_path, option, player):
    (framed,), _ = record(tmp_path / "framed", winning(1))
    (bare,), _ = record(tmp_path / "bare", winning(1), frames=False)
    with zipfile.ZipFile(tmp_path / "plays.zip", "w") as archive:
        archive.write(bare, f"card/{bare.name}")
    cli("report", *option, "plays.zip", "--restore", "--output", "site", cwd=tmp_path)
    with opened(browser, tmp_path / "site", only_viewer(tmp_path / "site")) as page:
        expect(page.locator("#failure")).to_contain_text("no source")
        cli(*(GAMES if word == "DIR" else word for word in command_on(page)), cwd=tmp_path)
    (own,) = tmp_path.glob("run-*")
    with opened(browser, own, f"{only_viewer(own)}#step=99") as page:
        expect(page.locator("h1")).to_contain_text(f"{player} on {NEW}, ")
        for grid in reversed(read_lines(framed)[-1]["data"]["frame"]):
            assert page.evaluate(BOARD) == pixels(grid)
            page.keyboard.press(",")


def test_a_restore_that_no_command_can_mend_advises_none(browser, tmp_path):
    (file,), _ = record(tmp_path / "forged", winning(1), frames=False)
    rewrite(file, lambda lines: lines.pop(1))
    cli("report", tmp_path / "forged", "--environments", GAMES, "--restore", "--output", tmp_path / "site")
    with opened(browser, tmp_path / "site", only_viewer(tmp_path / "site")) as page:
        expect(page.locator("#failure")).to_contain_text("levels_completed is 1, expected 0")
        expect(page.locator(".command")).to_have_count(0)


def test_the_keys_go_on_working_after_a_control_was_used(browser, site):
    with opened(browser, site.root, f"{site.run}#step=1") as page:
        for step, control in enumerate(("#speed", "#show-changes", "#show-grids", "#scrub"), 2):
            page.locator(control).dispatch_event("pointerdown")
            page.focus(control)
            page.keyboard.press("ArrowRight")
            expect(page.locator("#link")).to_contain_text(f"{step} of")
        page.click("#show-changes")
        page.keyboard.press("Space")
        expect(page.locator("#play")).to_have_text("Pause")
        assert (page.input_value("#speed"), page.is_checked("#show-changes")) == ("8", False)
        page.click("#play")
        page.focus("#next")
        page.keyboard.press("Tab")
        page.keyboard.press("ArrowRight")
        assert page.input_value("#speed") == "30"


def test_the_marks_can_be_walked_back(browser, site):
    with opened(browser, site.root, f"{site.run}#step=99") as page:
        page.get_by_role("button", name="Previous: Idle").click()
        expect(page.locator("#link")).to_contain_text(f"{THIRD_LEVEL + 1} of")
        page.keyboard.press("Shift+I")
        expect(page.locator("#link")).to_contain_text(f"{THIRD_LEVEL} of")


def test_on_a_phone_a_tapped_action_brings_the_board_into_view(browser, site):
    with opened(browser, site.root, site.run, **PHONE, has_touch=True) as page:
        page.locator("#actions a[href='#step=3']").tap()
        expect(page.locator("#link")).to_have_text(f"3 of {STEPS}")
        expect(page.locator("#board")).to_be_in_viewport(ratio=1)


def test_a_duck_run_keeps_each_thought_and_shows_a_solving_click_on_its_level(browser, tmp_path):
    (file,), _ = record(tmp_path / "toolkit", [*winning(1), UP])
    events, solved = as_writer("duck", read_lines(file)), len(winning(1))
    for number, event in enumerate(events[1:], 1):
        event["analysis_step"] = 1 if number <= solved else 3
    events[solved] |= {"action_name": "ACTION6", "action_display": "MOUSE(row=20, col=40)"}
    said = {1: thought_at(1), 2: "I only looked.", 3: "Go up.", 4: f"I am stuck. {SCRIPT}"}
    events += [{"type": "analysis", "action_num": 8, "analysis_step": turn, "transcript": said[turn]} for turn in said]
    write_lines(tmp_path / f"duck/{NEW}_p0_events.jsonl", events)
    write_lines(tmp_path / f"duck/{NEW}_p3_events.jsonl", events[:2])
    cli("report", tmp_path / "duck", "--environments", GAMES, "--output", tmp_path / "site")
    (run,) = column(
        load_whole(tmp_path / "duck"), "SELECT left(recording_hash, 16) FROM runs WHERE final_thought = ?", said[4]
    )
    ink = "() => byId('overlay').getContext('2d').getImageData(40 * 12 + 6, 20 * 12 + 6, 1, 1).data[3]"
    with opened(browser, tmp_path / "site", f"runs/{run}-1.html#step=1") as page:
        assert f"duck on {NEW}, pass 0" in page.title()
        assert "monospace" in page.eval_on_selector("#thought", "box => getComputedStyle(box).fontFamily")
        page.eval_on_selector("#reading", "box => box.scrollTop = 300")
        page.locator(f"#actions a[href='#step={solved}']").click()
        assert page.eval_on_selector("#reading", "box => box.scrollTop") == 300
        assert (page.evaluate(BOARD), page.evaluate(ink)) == (pixels(events[solved - 1]["board"]), 255)
        page.keyboard.press(".")
        assert (page.evaluate(BOARD), page.evaluate(ink)) == (pixels(events[solved]["board"]), 0)
        expect(page.locator("#final")).to_be_hidden()
        page.click("#to-final")
        expect(page.locator("#thought, #final-thought")).to_have_text(["I only looked. Go up.", said[4]])


def test_the_list_of_runs_offers_only_what_is_there(browser, site):
    with opened(browser, site.root, f"games/{NEW}.html#result=completed") as page:
        winners = column(site.tables, f"SELECT count(*) FROM runs WHERE game_id = '{NEW}' AND state = 'WIN'")
        expect(page.locator("#runs tbody tr")).to_have_count(winners[0])
        page.click("#clear")
        page.select_option("#filter-agent", label="People")
        expect(page.locator("#runs tbody th")).to_have_text(["A person"] * 2)
        page.select_option("#filter-level", "4")
        expect(page.locator("#runs tbody tr", has_text="Not reached")).to_have_count(1)
        expect(page.locator("#runs").get_by_role("link", name="Watch")).to_have_count(1)
        expect(page.locator("#revisions .moves")).to_have_text(["L2 12 → 15"])


def test_a_reader_can_learn_how_a_score_is_made(browser, site):
    with opened(browser, site.root, "index.html", **PHONE, has_touch=True) as page:
        page.locator("#agents").get_by_role("link", name="2 unscored").tap()
        expect(page.locator(":target + dd")).to_contain_text("They count 0")
        expect(page.locator("#example td.main")).to_have_text(f"{(115 + 2 * 100 + 3 * 25) / 10:.2f}")
        expect(page.locator("ol")).to_contain_text("cap of 115")
