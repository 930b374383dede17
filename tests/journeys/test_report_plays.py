"""Plays that were interrupted, lost their log or stopped at a level's door, in the lists and both viewers."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from arcledger_schemas.domain import ACTIONS
from browsing import BOARD, CANVAS, LAPTOP, PHONE, opened, pixels
from scripted import Play, card_of, write_json
from support import GAMES, NEW, UP, cli, fetch, load_whole, read_lines, record, winning, write_lines
from writers import as_writer

THINKER, WINNER, DETOUR = (f"duck-harness (20260601_120000_{name})" for name in ("thinker", "winner", "detour"))
OTHER = "duck-harness (20270101_090000_unlogged)"  # It shares less of their start, so their names stay long.
FIRST = len(winning(1))
FINAL = "I never found the switch."


def duck_entry(actions, state):
    history = [{"action": {"id": ACTIONS[action], "data": place}} for action, place in actions]
    counts = [FIRST, len(actions) - FIRST, 0, 0] if actions else [0] * 4
    levels = int(bool(actions))
    return {"game_id": NEW, "history": history, "actions_per_level": counts, "levels_completed": levels, "state": state}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """On level 2, four agents and a person stall, one agent is interrupted, and two get through."""
    folder = tmp_path_factory.mktemp("plays")
    runs = folder / "runs"
    (thinker,), _ = record(folder / "played", [*winning(1), *[UP] * 4])
    events = as_writer("duck", read_lines(thinker))
    events[1:] = [event | {"analysis_step": turn} for turn, event in enumerate(events[1:], 1)]
    said = {turn: "I look around.\n" * 60 + "A switch?" * (turn in {2, 9}) for turn in range(1, 12)} | {12: FINAL}
    events += [{"type": "analysis", "action_num": 11, "analysis_step": n, "transcript": said[n]} for n in said]
    write_lines(runs / THINKER / f"{NEW}_p0_events.jsonl", events)
    (winner,), _ = record(runs / WINNER, [*winning(), UP, UP])
    record(runs / DETOUR, [(7, {}), *winning()], frames=False)
    (door,), _ = record(runs / "door", winning(1))
    for agent, entries in {
        OTHER: [duck_entry([*winning(1), *[UP] * 6], "gave_up")],
        "crashed": [duck_entry([*winning(1), UP], "crashed")],
    }.items():
        write_json(runs / agent / "benchmark.json", {"game_runs": entries, "end_time": "2026-06-01T10:00:00"})
    Play(0, NEW, after=0).save(runs / "empty")
    short = Play(1, NEW, after=9)
    write_lines(runs / "short" / short.name(), short.lines()[:7])
    write_json(runs / "short/scorecard.json", card_of([short]))
    record(folder / "people", [*winning(1), UP, UP])
    reading = "--agent", "{folder}", "--environments", GAMES, "--humans", folder / "people"
    cli("report", runs, *reading, "--output", folder / "site")
    tables = load_whole(runs, agent="{folder}")
    ids = dict(tables.execute("SELECT agent, left(recording_hash, 16) || '-1' FROM runs").fetchall())
    boards = {
        name: pixels(read_lines(file)[line]["data"]["frame"][-1])
        for name, file, line in (("won", winner, len(winning())), ("door", door, FIRST))
    }
    return SimpleNamespace(root=folder / "site", tables=tables, ids=ids, boards=boards)


def viewer(site, agent, place=""):
    return f"runs/{site.ids[agent]}.html#{place}"


def pair(site, a, b, place=""):
    return f"pair.html#game={NEW}&a={site.ids[a]}&b={site.ids[b]}&{place}"


def linked(site, page):
    return page.evaluate("byId('link').href").removeprefix(f"{site.root.as_uri()}/")


def test_a_frontier_cell_opens_as_many_stalls_as_it_counts_and_those_with_frames_first(browser, site):
    levels = fetch(site.tables, "FROM level_frontier ORDER BY level")
    assert [(row["runs_completed"], row["runs_reached"]) for row in levels] == [(7, 7), (2, 6), (2, 2), (2, 2)]
    with opened(browser, site.root, "frontier.html") as page:
        page.get_by_role("link", name="2/6").click()
        expect(page.locator("#runs tbody th")).to_have_text([THINKER, "door", "short", OTHER])
        expect(page.locator("#runs tbody tr:has(.badge:text-is('frames')) th")).to_have_text([THINKER, "door"])
        expect(page.locator("#filter-agent option:checked")).to_have_text("Agents only")
        page.select_option("#filter-agent", "")
        expect(page.locator("#runs tbody tr")).to_have_count(5)
        page.select_option("#filter-recorded", "frames")
        expect(page.locator("#runs tbody th")).to_have_text([THINKER, "A person", "door"])


def test_a_games_page_marks_what_did_not_finish(browser, site):
    with opened(browser, site.root, f"games/{NEW}.html") as page:
        expect(page.locator("#agents th:has(.badge)")).to_have_text(["crashed unfinished"])
        expect(page.locator("#runs tr", has_text="No action on level 1").locator("th")).to_have_text("empty")
        page.select_option("#filter-result", "interrupted")
        expect(page.locator("#runs tbody tr")).to_contain_text(["Interrupted on level 2"])


def test_a_play_that_stalled_before_its_first_action_opens_on_the_board_that_it_faced(browser, site):
    with opened(browser, site.root, f"games/{NEW}.html#level=2&agent=door") as page:
        page.locator("#runs").get_by_role("link", name="Watch").click()
        expect(page.locator("#link")).to_have_text(f"{FIRST} of {FIRST}")
        assert page.evaluate(BOARD) == site.boards["door"]


@pytest.mark.sampled
@pytest.mark.parametrize("device", [LAPTOP, PHONE])
@pytest.mark.parametrize("place", ["step=1", "find=look"])
def test_a_link_copied_on_the_final_thought_opens_there(browser, site, device, place):
    with opened(browser, site.root, viewer(site, THINKER, place), **device) as page:
        page.click("#to-final")
        expect(page.locator("#final-thought")).to_be_in_viewport(ratio=0.9)
        address = linked(site, page)
        page.wait_for_url(f"**/{address}")
    with opened(browser, site.root, address, **device) as page:
        expect(page.locator("#final-thought")).to_be_in_viewport(ratio=0.9)


def test_a_steps_link_keeps_the_searched_word_and_a_button_leads_to_its_first_match(browser, site):
    with opened(browser, site.root, viewer(site, THINKER, "step=5"), **PHONE) as page:
        page.fill("#find", "switch")
        page.click("#link")
        assert linked(site, page) == viewer(site, THINKER, "step=9&find=switch&match=2")
        page.get_by_role("button", name="First match").click()
        expect(page.locator("#link, #found")).to_have_text(["2 of 11", "1 of 3"])
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_plays_with_frames_are_offered_first_and_compare_still_works_after_back(browser, site):
    with opened(browser, site.root, viewer(site, THINKER)) as page:
        choices = page.locator("#other optgroup option").all_inner_texts()
        assert [text.endswith("frames") for text in choices] == [True] * 4 + [False] * 5
        page.select_option("#other", site.ids[WINNER])
        page.click("#compare")
        expect(page.locator("#parting")).to_contain_text("They first part")
        page.go_back()
        expect(page.locator("#other")).to_have_value(site.ids[WINNER])
        expect(page.locator("#compare")).to_be_enabled()


def test_end_is_the_winning_board_and_not_what_was_sent_after_it(browser, site):
    with opened(browser, site.root, viewer(site, WINNER)) as page:
        page.keyboard.press("End")
        expect(page.locator("#link, #effect")).to_have_text([f"{len(winning())} of {len(winning())}", "Completed"])
        expect(page.locator("#no-frame, #no-marks").locator("visible=true")).to_have_count(0)
        page.keyboard.press(".")
        assert page.evaluate(BOARD) == site.boards["won"]
        page.keyboard.press("ArrowRight")
        expect(page.locator("#effect")).to_have_text("Not counted")


def test_a_viewer_says_what_is_missing_and_why(browser, site):
    with opened(browser, site.root, viewer(site, OTHER, "step=1")) as page:
        assert "log is missing" in page.get_attribute("#thought", "data-absent")
        expect(page.locator("#no-marks")).to_contain_text("the recording has no frames")
    with opened(browser, site.root, viewer(site, "short", "step=1")) as page:
        assert "No thought was recorded" in page.get_attribute("#thought", "data-absent")
        expect(page.locator(".heading")).to_contain_text("13 actions, of which the last 7 are missing")


def test_plays_lined_up_at_a_level_say_that_they_parted_before_it(browser, site):
    with opened(browser, site.root, pair(site, WINNER, DETOUR, "level=3")) as page:
        first = "They first part at action 1 of level 1."
        expect(page.locator("#parting")).to_have_text(f"{first} From level 3 on, their actions are the same.")
        page.select_option("#side-a .choice", site.ids[THINKER])
        page.select_option("#from", "2")
        expect(page.locator("#parting")).to_contain_text(f"{first} From level 2 on, they part at action")


def test_a_play_that_never_reached_the_level_is_shown_where_it_stalled(browser, site):
    with opened(browser, site.root, pair(site, WINNER, DETOUR, "level=3")) as page:
        page.select_option("#side-b .choice", site.ids["door"])
        expect(page.locator("#detour")).to_contain_text("B never reached level 3. It stalled on level 2")
        expect(page.locator("#side-b .no-frame")).to_be_hidden()
        assert page.eval_on_selector("#side-b .board", CANVAS) == site.boards["door"]
        page.select_option("#side-b .choice", site.ids[THINKER])
        expect(page.locator("#thought-b .thought")).to_have_text(FINAL)
        page.get_by_role("button", name="Line them up at level 2").click()
        expect(page.locator(".side .step")).to_have_text([f"Step {FIRST}"] * 2)


def test_on_a_phone_the_choosers_start_where_the_names_differ(browser, site):
    with opened(browser, site.root, pair(site, WINNER, THINKER), **PHONE) as page:
        names = [text.split(",")[0] for text in page.locator(".choice option:checked").all_inner_texts()]
        assert names == ["…winner", "…thinker"]


def test_a_saved_figure_is_named_after_its_agents(browser, site):
    with opened(browser, site.root, "compare.html") as page:
        page.select_option("#a", "door")
        page.select_option("#b", WINNER)
        with page.expect_download() as saving:
            page.locator("#curves .save").first.click()
        name = "compare-door-vs-duck-harness-20260601-120000-winner-score-within-a-limit-of-actions.svg"
        assert saving.value.suggested_filename == name
