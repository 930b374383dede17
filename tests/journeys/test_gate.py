"""What the gate stops. The 25-game agents are scripted cards, which score as their recordings would."""

import json
import uuid

import pytest

from arcledger.analysis.compare import compare
from arcledger.analysis.gate import Gate
from arcledger.analysis.sides import find_side
from arcledger.sources.catalogue import catalogue
from support import GAMES, NEW, OLD, cli, load, record, winning

BASELINES = dict(catalogue().filter(release="2026-04").select("game_id", "baseline_actions").iter_rows())
IDS = sorted(BASELINES)
ALL = dict.fromkeys(IDS, 100)
ONE = {IDS[0]: 100}
CONCENTRATED = ALL | dict.fromkeys(IDS[:3], 100 - 11.9 * 25 / 3)
SPREAD = dict.fromkeys(IDS, 100 - 11.9)
AGENTS = {
    "once": [ALL],
    "concentrated-once": [CONCENTRATED],
    "spread-once": [SPREAD],
    "mixed-once": [CONCENTRATED | dict.fromkeys(IDS[3:9], 90)],
    "flawed-once": [ALL | dict.fromkeys(IDS[3:9], 80)],
    "thrice": [ALL] * 3,
    "again": [ALL] * 3,
    "concentrated": [CONCENTRATED] * 3,
    "spread": [SPREAD] * 3,
    "crashed": [dict.fromkeys(IDS[2:], 100)] * 3,
    "crashed-in-a-pass": [ALL, ALL, dict.fromkeys(IDS[1:], 100)],
    "sure": [ONE] * 10,
    "slower": [{IDS[0]: 60}] * 10,
    "flaky": [ONE] * 6 + [{IDS[0]: 0}] * 4,
    "lone": [ONE],
}
REGRESSION = Gate(on_regression=True)


def write_card(folder, scores):
    def game(game_id, score):
        counts = [round(count * (100 / (score or 100)) ** 0.5) for count in BASELINES[game_id]]
        counts = counts if score else [1] + [0] * (len(counts) - 1)
        run = {"guid": str(uuid.uuid4()), "level_actions": counts, "actions": sum(counts), "resets": 0}
        outcome = {"state": "WIN" if score else "GAME_OVER", "levels_completed": len(counts) * bool(score)}
        return {"id": game_id, "runs": [run | outcome]}

    card = {"card_id": str(uuid.uuid4()), "environments": [game(*pair) for pair in scores.items()]}
    folder.mkdir(exist_ok=True)
    (folder / f"scorecard-{card['card_id']}.json").write_text(json.dumps(card))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agents")
    for agent, passes in AGENTS.items():
        for scores in passes:
            write_card(folder / agent, scores)
    return folder


@pytest.fixture(scope="module")
def compared(folder):
    tables = load(*(folder / agent for agent in AGENTS))
    return lambda a, b, **options: compare(find_side(tables, a), find_side(tables, b), **options)


@pytest.mark.parametrize(
    ("a", "b", "loss", "words"),
    [
        ("thrice", "concentrated", 11.9, "B is worse"),
        ("thrice", "spread", 11.9, "B is worse"),
        ("once", "spread-once", 11.9, "B is worse"),
        ("once", "concentrated-once", 11.9, "undecided"),
        ("thrice", "concentrated-once", 11.9, "undecided"),
        ("sure", "slower", 40, "B is worse"),
        ("sure", "flaky", 40, "undecided"),
        ("thrice", "crashed", 0, f"Missing from B: {IDS[0]}, {IDS[1]}."),
        ("thrice", "crashed-in-a-pass", 0, f"Missing from B: {IDS[0]}."),
    ],
)
def test_it_stops_a_real_regression(compared, a, b, loss, words):
    comparison = compared(a, b)
    assert comparison.difference == pytest.approx(-loss, abs=0.3)
    (failure,) = REGRESSION.judge(comparison).failures
    assert words in failure


@pytest.mark.parametrize(("a", "b"), [("thrice", "again"), ("concentrated", "thrice"), ("crashed", "thrice")])
def test_it_lets_an_equal_or_better_agent_through(compared, a, b):
    assert not REGRESSION.judge(compared(a, b)).reasons


def test_it_says_which_question_it_asked(compared):
    for candidate in ("concentrated", "concentrated-once"):
        assert "points on 25 games" in compared("thrice", candidate).notes[0]
    over_games = compared("thrice", "concentrated", over="games")
    assert "on other games like these" in over_games.notes[0]
    assert not over_games.is_regression


def test_it_does_not_pass_quietly_on_too_little_data(compared):
    for a, b, words in (("lone", "lone", "no loss could have been shown"), ("flawed-once", "mixed-once", "one pass")):
        ruling = REGRESSION.judge(compared(a, b))
        assert ruling.headline == "The gate passes, with a warning"
        assert words in ruling.cautions[0]


def test_it_says_what_the_passes_could_show(compared):
    assert "takes about 14 passes a side" in " ".join(compared("sure", "flaky").notes)
    assert "could have shown" not in " ".join(compared("thrice", "concentrated").notes)
    for a, b in (("flaky", "sure"), ("sure", "flaky")):
        assert compared(a, b).notes[0].startswith("Too few scores differ")
    comparison = compared("mixed-once", "flawed-once")
    overall = comparison.rows[0]
    assert f"could have shown is about {overall['difference'] - overall['low']:.2f} points" in comparison.notes[2]


def test_max_drop_goes_by_the_observed_difference(compared):
    flaky = compared("sure", "flaky")
    assert Gate(max_drop=39.9).judge(flaky).failures
    assert not Gate(max_drop=40).judge(flaky).reasons
    both = Gate(on_regression=True, max_drop=40)
    assert both.judge(flaky).headline == "The gate passes, with a warning"
    assert both.judge(compared("thrice", "spread")).failures
    crashed = compared("thrice", "crashed")
    assert Gate(max_drop=100).judge(crashed).failures
    assert Gate(max_drop=0, allows_missing=True).judge(crashed).headline == "The gate passes, with a warning"


def test_rejected_recordings_and_other_versions_are_missing(tmp_path):
    for agent in ("old", "new", "corrupt", "nameless"):
        record(tmp_path / agent, winning(1, OLD), game_id=OLD, frames=False)
    for agent in ("new", "corrupt", "moved"):
        (file, _), _ = record(tmp_path / agent, winning(1), winning(1), frames=False)
        if agent == "corrupt":
            file.write_text("garbage\n")
    (tmp_path / "nameless/crash.jsonl").write_text('{"data": {"guid": garbage\n')
    tables = load(*tmp_path.iterdir())

    def missing(a, b):
        return dict(compare(find_side(tables, a), find_side(tables, b)).missing)

    assert missing("new", "old") == {NEW: f"B has a score only for {OLD}"}
    assert missing("old", "moved") == {OLD: f"B has a score only for {NEW}"}
    assert "1 recording rejected" in missing("moved", "corrupt")[NEW]
    assert missing("corrupt", "moved") == {}
    assert str(tmp_path / "nameless/crash.jsonl") in missing("old", "nameless")


def test_a_candidate_with_nothing_sound_fails_by_name(tmp_path):
    record(tmp_path / "a", winning(1), frames=False)
    (file,), _ = record(tmp_path / "b", winning(1), frames=False)
    file.write_text("garbage\n")
    command = "compare", tmp_path / "a", tmp_path / "b", "--environments", GAMES
    assert f"Missing from B: {NEW}" in cli(*command, "--max-drop", 5, status=1).stderr
    assert "nothing compares" in cli(*command, status=2).stderr
    assert "from 0 to 100" in cli(*command, "--max-drop", "nan", status=2).stderr


def test_markdown_is_a_whole_comment(folder, tmp_path):
    name = "<b>@team|*x*"
    (tmp_path / name).symlink_to(folder / "crashed")
    command = "compare", folder / "spread", name, "--fail-on-regression", "--format", "markdown"
    comment = cli(*command, cwd=tmp_path, status=1).stdout
    assert comment.startswith(r"### The gate fails: &lt;b&gt;@&zwj;team\|\*x\* against ")
    assert f"**Missing from B: {IDS[0]}, {IDS[1]}." in comment
    assert "- B is better: B − A is +" in comment
    shown, folded = comment.split("<details>")
    assert (shown.count("\n| game |"), folded.count("\n| game |")) == (5, 18)
    assert "budget 5×" in cli(*command, "--allow-missing", "--budget", 5, cwd=tmp_path).stdout
