"""Groups, leaders and verdicts, on scripted agents of eight games."""

import random
import re
import shutil

import pytest

import arcledger
from arcledger.analysis.gate import Gate
from arcledger.analysis.ranking import rank_with_control
from arcledger.project.params import Params
from arcledger.report.summary import summarise_project
from browsing import opened
from projects import QuickProject
from scripted import Play, benchmark_of, card_of, write_games, write_json
from support import cli, cli_rows, fetch, load

GAME_IDS = [f"g{number:03}-v1" for number in range(8)]
# The levels that each completes in any game.
EXPERIMENTS = {"v1": (1, 2), "v1b": (1, 2), "v2-same": (1, 2), "v3_good": (3, 4), "v4-good": (3, 4), "v5-bad": (0, 0)}


def evaluate(folder, levels, chance, games=GAME_IDS, **card):
    plays = [Play(chance.randint(*levels), game_id) for game_id in games]
    document = card_of(plays, **card)
    for play in plays:
        play.save(folder / document["card_id"])
    write_json(folder / document["card_id"] / "scorecard.json", document)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    root, chance = tmp_path_factory.mktemp("lab"), random.Random(1)
    for name, levels in EXPERIMENTS.items():
        for _ in range(2):
            evaluate(root / "runs" / name, levels, chance, agent=name)
    write_games(root / "games", GAME_IDS)
    return root


def rank(lab, *options, **settings):
    return cli("rank", lab / "runs", "--environments", lab / "games", *options, **settings)


def ranked(lab, *options):
    return {row["agent"]: row for row in cli_rows("rank", lab / "runs", "--environments", lab / "games", *options)}


def test_the_leaders_are_those_of_the_table(lab):
    rows = ranked(lab)
    assert {name for name, row in rows.items() if row["is_leader"]} == {"v3_good", "v4-good"}
    columns = "mean_score", "mean_levels", "is_leader", "stddev_score", "games"
    for agent in fetch(load(lab / "runs", environments=lab / "games"), "FROM agent_scores"):
        assert [rows[agent["agent"]][name] for name in columns] == pytest.approx([agent[name] for name in columns])
    scores = [row["mean_score"] for row in rows.values()]
    assert scores == sorted(scores, reverse=True)
    said = rank(lab).stdout
    assert said.startswith("2 of 6 cannot be told apart at the top")
    assert re.search(r"passes of the 2 leaders that have several have a standard deviation of [\d.]+ points", said)
    assert rank(lab).stdout == said


def test_a_group_is_one_agent_and_its_members_are_its_scorecards(lab):
    alone, pooled = ranked(lab), ranked(lab, "--group", "base=v1,v1b")
    assert pooled.keys() == alone.keys() - {"v1", "v1b"} | {"base"}
    assert pooled["base"]["passes"] == 4
    assert pooled["base"]["mean_score"] == pytest.approx((alone["v1"]["mean_score"] + alone["v1b"]["mean_score"]) / 2)
    assert "both match" in rank(lab, "--group", "a=v1*", "--group", "b=v1b", status=2).stderr
    assert "`v9` of the group a matches no path" in rank(lab, "--group", "a=v1,v9").stderr
    assert "at least one pattern" in rank(lab, "--group", "a", status=2).stderr
    assert ranked(lab, "--group", "v1=v1b").keys() >= {"v1", "v1 (ungrouped)"}


def test_a_group_can_take_some_of_a_folders_plays(tmp_path):
    for number, levels in enumerate((1, 2, 4)):
        Play(levels, GAME_IDS[0]).save_with_thoughts(tmp_path / "runs/duck/artifacts", number)
    write_games(tmp_path / "games", GAME_IDS)
    rows = ranked(tmp_path, "--group", "early=*_p0_*,*_p1_*")
    assert {name: row["mean_score"] for name, row in rows.items()} == {"early": 20, "runs": 100}


def test_verdicts_against_a_control(lab):
    rows = ranked(lab, "--group", "base=v1*", "--against", "bas")
    expected = {"v3_good": "better", "v4-good": "better", "base": "reference", "v2-same": "unclear", "v5-bad": "worse"}
    assert {name: row["verdict"] for name, row in rows.items()} == expected
    for row in (row for row in rows.values() if row["verdict"] != "reference"):
        assert row["low"] <= row["difference"] <= row["high"]
        assert row["difference"] == pytest.approx(row["mean_score"] - rows["base"]["mean_score"])
    assert "in the names of 2 agents: v3_good, v4-good" in rank(lab, "--against", "good", status=2).stderr
    assert "nearest agents are: v5-bad," in rank(lab, "--against", "v6-bad", status=2).stderr


def test_levels_stand_beside_the_score(lab):
    rows = ranked(lab, "--measure", "levels", "--against", "v5-bad")
    assert 24 <= rows["v3_good"]["difference"] == rows["v3_good"]["mean_levels"] <= 32
    assert rows["v3_good"]["mean_score"] == ranked(lab)["v3_good"]["mean_score"]
    options = "--environments", lab / "games", "--measure", "levels"
    overall, *games = cli_rows("compare", "v5-bad", "v3_good", lab / "runs", *options)
    assert (overall["b"], overall["b_score"]) == (rows["v3_good"]["mean_levels"], rows["v3_good"]["mean_score"])
    assert sum(game["difference"] for game in games) == pytest.approx(overall["difference"])


def test_a_smaller_difference_takes_more_passes(lab):
    def needed(*options):
        return int(re.search(r"To detect .* about ([\d,]+) pass", rank(lab, *options).stdout)[1].replace(",", ""))

    assert needed("--detect", 1) == pytest.approx(4 * needed("--detect", 2), abs=4)
    assert "going by the passes of v1b." in rank(lab, "--detect", 1, "--against", "v1b").stdout
    assert "above 0" in rank(lab, "--detect", 0, status=2).stderr


def test_latex_marks_the_leaders(lab):
    table = rank(lab, "--against", "v1b", "--format", "latex").stdout
    assert r"Agent & Passes & Games & Score & SD & Levels & Difference & Interval & Verdict \\" in table
    assert sorted(re.findall(r"\\textbf\{(.*?)\}", table)) == [r"v3\_good", "v4-good"]
    assert {line.count(" & ") for line in table.splitlines() if line.endswith(r"\\")} == {8}


def test_a_project_shows_its_groups_leaders_and_verdicts_everywhere(lab, tmp_path, browser):
    shutil.copytree(lab, tmp_path, dirs_exist_ok=True)
    project = QuickProject.make(tmp_path / "p", environments=["../games"], recordings={"runs": {"path": "../runs"}})
    project.build()
    project.params(groups={"base": ["v1", "v1b"]}, control="base")
    assert "Read 0 recordings" in project.build()
    summary = cli("stage", "report", cwd=project.root).stdout
    assert "2 of 5 cannot be told apart at the top" in summary
    assert re.findall(r"  (\S+) .* better +leader", summary) in (["v3_good", "v4-good"], ["v4-good", "v3_good"])
    assert "Against base: 2 better, 1 worse, 1 unclear." in summary
    assert '"base"' in (project.root / "metrics.json").read_text()
    assert "over 4 passes" in cli("explain", "base", cwd=project.root).stdout
    assert "base scores" in cli("bundle", "base", "--output", tmp_path / "base.zip", cwd=project.root).output
    rows = {row["agent"]: row for row in cli_rows("rank", "--against", "base", cwd=project.root)}
    with opened(browser, project.root / "data/report", "index.html") as page:
        assert sorted(page.locator("tr.leader .agent").all_inner_texts()) == ["v3_good", "v4-good"]
        names, verdicts = (page.locator(f"#agents {part}").all_inner_texts() for part in (".agent", ".verdict .badge"))
        assert dict(zip(names, verdicts, strict=True)) == {
            name: row["verdict"].replace("reference", "control") for name, row in rows.items()
        }
    tables = load(lab / "runs", environments=lab / "games")
    assert "no verdicts against the control" in summarise_project(tables, Params(), rank_with_control(tables, "nobody"))


def test_the_page_has_the_warnings_of_the_command(tmp_path, browser):
    chance = random.Random(0)
    evaluate(tmp_path / "runs/a", (1, 2), chance, agent="ann", opaque={"commit": "1a2b3c4-dirty"})
    evaluate(tmp_path / "runs/b", (1, 2), chance, GAME_IDS[1:], agent="bob", is_finished=False)
    next((tmp_path / "runs/b").rglob("*.jsonl")).unlink()
    options = tmp_path / "runs", "--environments", write_games(tmp_path / "games", GAME_IDS)
    cli("report", *options, "--output", tmp_path / "site")
    said = cli("compare", "ann", "bob", *options).stderr.splitlines()
    with opened(browser, tmp_path / "site", "compare.html#a=ann&b=bob") as page:
        shown = page.locator("#verdict p, #limits p").all_inner_texts()
    assert set(shown) == {line for line in said if not line.startswith(("The input has", "A is ", "Not listed"))}
    for words in ("Missing g000-v1", "B: unfinished", "1 unrecorded play", "A: uncommitted code"):
        assert words in " ".join(shown)


@pytest.fixture(scope="module")
def committed(lab, tmp_path_factory):
    """The lab as a project, with an agent of two games, and two relatives whose every recording is rejected."""
    runs = shutil.copytree(lab / "runs", tmp_path_factory.mktemp("committed") / "runs")
    evaluate(runs / "narrow", (1, 4), random.Random(2), GAME_IDS[-2:], agent="narrow")
    for rate in (1, 2):
        write_json(runs / f"broken{rate}/arcledger.json", {"agent": "broken", "opaque": {"rate": rate}})
        file = Play(1, GAME_IDS[0]).save(runs / f"broken{rate}")
        first, *rest = file.read_text().splitlines(keepends=True)
        file.write_text("".join([first, "{damaged\n", *rest]))
    cli("init", root := runs.parent / "project", "--recordings", runs, "--environments", lab / "games")
    project = QuickProject(root)
    project.set(splits={"tuned": ["g000", "g001-v1", "g002"]})
    project.pull()
    project.repro()
    project.commit()
    return root


def test_a_revision_is_narrowed_to_todays_games_as_the_ledger_is(committed):
    def compared(a, b):
        return cli_rows("compare", a, b, "--games", "g000-v1, g007,tuned", cwd=committed)

    QuickProject(committed).params(splits={"tuned": ["g002", "g003-v1"]})  # The commit has another.
    QuickProject(committed).build()
    QuickProject(committed).params(splits={"tuned": ["g004"]})  # An edit counts only once it is built.
    assert compared("v1@HEAD", "v4-good@HEAD") == (rows := compared("v1", "v4-good"))
    assert sorted(row["game_id"][:4] for row in rows if row["scope"] == "game") == ["g000", "g002", "g003", "g007"]


@pytest.mark.sampled
@pytest.mark.parametrize("seed", [0, 2, 4])
@pytest.mark.parametrize("damaged", [0, 3])
def test_every_way_of_asking_gives_one_interval_and_verdict(tmp_path, browser, seed, damaged):
    chance, runs = random.Random(seed + bool(damaged)), tmp_path / "runs"
    for name, levels in (("ann", (1, 3)), ("bob", chance.choice([(0, 1), (1, 3), (3, 4)]))):
        for _ in range(chance.choice([1, 2, 4])):
            evaluate(runs / name, levels, chance, agent=name)
    for file in chance.sample(sorted(runs.rglob("*.jsonl")), damaged):  # These plays become unknown.
        first, *rest = file.read_text().splitlines(keepends=True)
        file.write_text("".join([first, "{damaged\n", *rest]))
        (file.parent / "scorecard.json").unlink(missing_ok=True)
    options = runs, "--environments", write_games(tmp_path / "games", GAME_IDS), "--agent", "{folder}"
    tables = arcledger.load(runs, environments=tmp_path / "games", agent="{folder}")

    def essence(row):
        return row["difference"], row["low"], row["high"], row["verdict"]

    found = arcledger.compare(tables, "ann", "bob")
    difference, low, high, verdict = expected = essence(found.rows[0])
    fails = verdict == "worse" or bool(Gate(on_regression=True).judge(found).failures)
    gated = cli_rows("compare", "ann", "bob", *options, "--fail-on-regression", status=int(fails))[0]
    by_rank = (cli_rows("rank", *options, "--against", "ann"), arcledger.rank(tables, against="ann").rows)
    rows = [
        cli_rows("compare", "ann", "bob", *options)[0],
        gated,
        *(r for own in by_rank for r in own if r["agent"] == "bob"),
    ]
    assert list(map(essence, rows)) == [expected] * 4
    assert (gated["gate"] != "passes") == fails
    assert essence(arcledger.compare(tables, "bob", "ann").rows[0])[:3] == (-difference, -high, -low)
    cli("report", *options, "--viewers", 0, "--output", tmp_path / "site")
    with opened(browser, tmp_path / "site", "compare.html#a=ann&b=bob") as page:
        assert page.locator("#answer").inner_text() == found.notes[0]
    assert f"{low:+z.2f} to {high:+z.2f}" in found.notes[0]


@pytest.mark.parametrize("name", ["benchmark.json", "artifacts/g000-v1_p0_viewer_data.json"])
def test_a_play_whose_only_card_cannot_be_read_fails_the_gate_and_stays_in_range(tmp_path, name):
    for folder, levels in {"ref": 1, "n1": 4, "n2": 1}.items():
        plays = [Play(levels, game_id) for game_id in GAME_IDS]
        if name == "benchmark.json":
            write_json(tmp_path / "runs" / folder / name, benchmark_of(plays))
        else:
            for play in plays:
                play.save_viewer_data(tmp_path / "runs" / folder / "artifacts")
    options = "--group", "cand=n1,n2", "--group", "ref=ref"
    write_games(tmp_path / "games", GAME_IDS)
    whole = ranked(tmp_path, *options)["cand"]["mean_score"]
    (file := tmp_path / "runs/n2" / name).write_bytes(file.read_bytes()[:40])
    row = ranked(tmp_path, *options)["cand"]
    assert row["mean_score"] < whole < row["score_ceiling"]
    sides = "ref", "cand", tmp_path / "runs", "--environments", tmp_path / "games"
    overall, *_ = cli_rows("compare", *sides, *options, "--max-drop", 1, status=1)
    assert overall["gate_reasons"][0].startswith("Missing from B: ")
