"""The first page of a team's ledger, in a real browser, against what the commands say."""

from random import Random
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from arcledger.report.addresses import page_of_agent
from browsing import MARKUP, PHONE, opened
from projects import QuickProject, revise
from scripted import Play, card_of, new_id, write_games, write_json
from support import cli, cli_rows

GAME_IDS = [f"g{number:03}-v1" for number in range(10)]
SCREEN = {"viewport": {"width": 1280, "height": 800}}
NEWEST = "walker (rate=15)"


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """Sixteen folders of two passes each. The first two are a group and the control, and the last did not finish."""
    folder, chance = tmp_path_factory.mktemp("team"), Random(0)
    for rate in range(16):
        home, levels = folder / f"runs/e{rate:02}", (1, 2) if rate < 2 else ((0, 0), (1, 2), (3, 4))[rate % 3]
        for _ in range(2):
            plays = [Play(chance.randint(*levels), game_id, 5) for game_id in GAME_IDS[: 3 if rate == 7 else None]]
            card = card_of(plays, card_id=new_id(chance), open_at=f"2026-07-{rate + 1:02}T09:00:00Z")
            write_json(home / card["card_id"] / "scorecard.json", card)
        about = {"agent": "walker", "settings": {"rate": rate}, "note": f"Try {rate} {MARKUP}", "commit": "1a2b3c4"}
        write_json(home / "arcledger.json", about | {"is_finished": rate < 15})
    (folder / "runs/e03/arcledger.json").with_name("run_config.json").write_text("{damaged")
    project = QuickProject.make(
        folder / "ledger",
        environments=[str(write_games(folder / "games", GAME_IDS))],
        recordings={"runs": {"path": "../runs"}},
        groups={"base": ["e00", "e01"]},
        control="base",
    )
    project.build()
    cli("stage", "report", cwd=project.root)
    return project


def site_of(team):
    return team.root / "data/report"


def names_in(page):
    return page.eval_on_selector_all("#agents .agent", "all => all.map((name) => name.title)")


def test_each_row_equals_rank_and_the_newest_is_on_top(browser, team):
    ranked = {row["agent"]: row for row in cli_rows("rank", "--against", "base", cwd=team.root)}
    assert {row["verdict"] for row in ranked.values()} == {"better", "worse", "unclear", "reference"}
    with opened(browser, site_of(team), "index.html", **SCREEN) as page:
        assert names_in(page) == [*(f"walker (rate={rate})" for rate in range(15, 1, -1)), "base"]
        expect(page.locator("#agents tbody tr").nth(11)).to_be_in_viewport(ratio=1)
        for name, line in zip(names_in(page), page.locator("#agents tbody tr").all(), strict=True):
            row, is_control = ranked[name], name == "base"
            low, high = f"{row['mean_score']:.2f}", f"{row['score_ceiling']:.2f}"
            assert line.locator(".main, .verdict, .difference, .finished, .levels, .passes").all_inner_texts() == [
                low if low == high else f"{low} to {high}",
                "control" if is_control else row["verdict"],
                "–" if is_control else f"{row['difference']:+z.2f}",
                "yes" if row["is_finished"] else "no",
                f"{row['mean_levels']:.1f}",
                str(row["passes"]),
            ]
            interval = row["low"] is not None and f"{row['low']:+z.2f} to {row['high']:+z.2f}"
            assert line.locator(".strip").get_attribute("title") == (interval or None)
            assert line.locator(".star").count() == bool(row["is_leader"])
            assert ("other games" in line.inner_text()) == (row["set"] != 1)
        expect(page.locator("#agents .name").first).to_have_text(f"rate=15 Try 15 {MARKUP}")
        assert page.inner_text("#against").startswith(
            " ".join(cli("rank", "--against", "base", cwd=team.root).stdout.splitlines()[:2])
        )
        expect(page.locator("#agents .name").last).to_have_text(f"base Try 0 {MARKUP} | Try 1 {MARKUP}")
        expect(page.locator("#attention li")).to_have_text(["1 rejected file", "20 interrupted plays of rate=15"])
        expect(page.locator(".role")).to_have_text(["the newest", "the control", "the best"])


def test_any_column_sorts_and_the_address_keeps_the_choice(browser, team):
    def stored(order):
        return [name for (name,) in team.rows(f"SELECT agent FROM agent_scores ORDER BY {order}, started_at DESC")]

    with opened(browser, site_of(team), "index.html") as page:
        for title, column in {"Score": "mean_score", "Levels": "mean_levels", "Passes": "passes"}.items():
            for direction in ("DESC", "ASC"):
                page.get_by_role("button", name=title).click()
                assert names_in(page) == stored(f"{column} {direction}")
        page.get_by_role("button", name="Agent").click()
        page.fill("#find", "try 13")
        page.reload()
        assert names_in(page) == ["walker (rate=13)"]
        page.fill("#find", "")
        assert names_in(page)[:3] == ["base", "walker (rate=2)", "walker (rate=3)"]


def test_an_agent_of_each_verdict_leads_to_the_control_with_the_same_verdict(browser, team):
    rows = [row for row in cli_rows("rank", "--against", "base", cwd=team.root) if row["low"] is not None]
    with opened(browser, site_of(team), "compare.html") as page:
        assert (page.input_value("#a"), page.input_value("#b")) == ("base", NEWEST)
        expect(page.locator("#comparison > :first-child")).to_contain_text(f"B at commit 1a2b3c4: Try 15 {MARKUP}")
        assert page.locator("#settings .setting").all_inner_texts()[::2] == ["rate", "15"]
        alone = cli("compare", "base", NEWEST, cwd=team.root).stderr
        assert page.inner_text("#verdict .note").partition("it reads: ")[2] in alone
        for row in {row["verdict"]: row for row in rows}.values():
            page.get_by_role("link", name="Overview").click()
            page.locator("#agents tr", has=page.get_by_title(row["agent"], exact=True)).get_by_text("Compare").click()
            interval = f"interval of {row['low']:+z.2f} to {row['high']:+z.2f}."
            expect(page.locator("#answer")).to_contain_text(interval)
            assert page.inner_text("#answer").startswith(f"B is {row['verdict']}") == (row["verdict"] != "unclear")
    with opened(browser, site_of(team), page_of_agent(row["agent"])) as page:
        expect(page.locator("#against")).to_contain_text(
            f"{row['verdict']} {row['difference']:+.2f}, with an {interval}"
        )
        expect(page.locator("#family tr", has_text=NEWEST)).to_contain_text("unfinished")
        page.click("#against >> text=See what changed")
        expect(page.locator("#answer")).to_contain_text(interval)


def test_the_saved_figure_has_every_difference(browser, team):
    rows = [row for row in cli_rows("rank", "--against", "base", cwd=team.root) if row["difference"] is not None]
    with opened(browser, site_of(team), "index.html", **PHONE) as page:
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        with page.expect_download() as saved:
            page.click("#save")
        assert saved.value.suggested_filename == "against-base.svg"
        groups = ElementTree.parse(saved.value.path()).findall("{*}g")
    drawn = {f"walker ({group[0].text})": group[-1].text for group in groups}
    assert {name: (text.split()[0].rstrip(","), text.split()[-1]) for name, text in drawn.items()} == {
        row["agent"]: (f"{row['difference']:+z.2f}", row["verdict"]) for row in rows
    }


def test_the_baselines_page_says_what_changes_as_played_does(browser, tmp_path):
    games = write_games(tmp_path / "games")
    for name, levels in {"ann": 1, "bob": 3}.items():
        for game_id in ("aa01-v1", "bb01-v1"):
            Play(levels, game_id, 5).save(tmp_path / "runs" / name)
    sources = {"runs": {"path": "../runs", "agent": "{folder}"}}
    project = QuickProject.make(tmp_path / "ledger", environments=["../games"], recordings=sources)
    project.build()
    cli("stage", "report", cwd=project.root)
    with opened(browser, site_of(project), "index.html") as page:
        expect(page.locator("#attention")).to_have_count(0)
    revise(games, "aa01-v1", 2)
    newer = {"game_id": "bb01-v2", "baseline_actions": [4] * 4, "date_downloaded": "2026-12-01T00:00:00Z"}
    write_json(games / "bb01/v2/metadata.json", newer)
    project.build()
    cli("stage", "report", cwd=project.root)
    said = [row for row in cli_rows("changes", "--as-played", cwd=project.root) if "agent" in row["change"]]
    expected = [[f"{row['old_score']:.2f}", f"{row['new_score']:.2f}", f"{row['by_baselines']:+.2f}"] for row in said]
    with opened(browser, site_of(project), "index.html") as page:
        page.get_by_role("link", name="1 game to play again").click()
        expect(page.locator("#as-played")).to_contain_text("ann, bob: bb01-v2 (was v1).")
        shown = [row.locator("td").all_text_contents() for row in page.locator("#as-played tbody tr").all()]
    assert len(shown) == 4
    assert [[then, now, part] for then, now, _, part in shown] == expected
