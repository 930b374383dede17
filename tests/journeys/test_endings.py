"""Evaluations that crashed, were cancelled or still go on, and code that was never committed."""

import json

import pytest

from projects import QuickProject
from scripted import GAME_IDS, A, B, C, D, Play, Result, benchmark_of, card_of, write_games, write_json
from support import cli, cli_rows

COMMIT = "dd50b552a3b83af6339d1ee0c95f04f5af05ff07"


@pytest.fixture
def games(tmp_path):
    return write_games(tmp_path / "games")


def duck_run(folder, states, **fields):
    plays = [Play(4 if state == "won" else 1, game_id) for game_id, state in zip(GAME_IDS, states, strict=False)]
    document = benchmark_of(plays, **fields)
    for run, state, play in zip(document["game_runs"], states, plays, strict=True):
        run["state"] = state
        play.save_with_thoughts(folder / "artifacts")
    write_json(folder / "benchmark.json", document)
    return folder


@pytest.mark.parametrize(
    ("states", "fields", "endings", "is_finished"),
    [
        (["won", "gave_up"], {"end_time": "2026-06-01T10:00:00"}, ["won", "gave_up"], True),
        (["gave_up", "gave_up"], {"end_time": None}, ["gave_up", "gave_up"], False),
        (["cancelled", "crashed"], {"end_time": "2026-06-01T10:00:00"}, ["cancelled", "cancelled"], False),
        (["won", "playing"], {}, ["won", "playing"], False),
        (["gave_up", None], {}, ["gave_up", None], None),
    ],
)
def test_duck_says_how_each_play_and_the_run_ended(tmp_path, games, states, fields, endings, is_finished):
    result = Result(duck_run(tmp_path / "run", states, **fields), games=games)
    assert [run["ending"] for run in result.runs] == endings
    assert [row["is_finished"] for row in result.scorecards + result.agents] == [is_finished] * 2
    said = cli("score", tmp_path / "run", "--environments", games).stderr
    assert ("unfinished" in said) == (is_finished is False)


def test_a_stale_viewer_file_does_not_keep_a_play_going(tmp_path, games):
    Play(1, A).save_viewer_data(duck_run(tmp_path / "run", ["gave_up"]) / "artifacts", status="playing")
    assert [run["ending"] for run in Result(tmp_path / "run", games=games).runs] == ["gave_up"]


def test_a_crashed_agent_and_one_that_still_plays_fail_the_gate(tmp_path, games):
    for game_id in GAME_IDS:
        Play(0, game_id).save(tmp_path / "weak")
        Play(0, game_id, after=2 if game_id == A else 0).save(tmp_path / "crashed")
    result = Result(tmp_path / "crashed", games=games)
    assert [run["ending"] for run in result.runs] == [None, "empty", "empty", "empty"]
    assert (result.codes, result.agents[0]["empty_games"]) == (["empty-play"] * 3, 3)

    def gate(a, b, status):
        options = "--environments", games, "--max-drop", 5
        return cli("compare", tmp_path / a, tmp_path / b, *options, status=status).stderr

    assert f"Missing from B: {B}, {C}, {D}." in gate("weak", "crashed", 1)
    assert "warning: A did not finish or has empty plays" in gate("crashed", "weak", 0)
    duck_run(tmp_path / "died", ["gave_up", "cancelled", "crashed", "gave_up"])
    assert f"Missing from B: {B}, {C}." in gate("weak", "died", 1)
    duck_run(tmp_path / "going", ["gave_up", "gave_up", "gave_up", "playing"])
    assert f"Missing {D}: B has 1 interrupted play of it." in gate("weak", "going", 1)


def test_too_little_data_is_undecided_and_only_what_moved_is_listed(tmp_path, games):
    for agent, levels in (("a", 2), ("b", 1)):
        Play(levels, A).save(tmp_path / agent)
        Play(1, B).save(tmp_path / agent)
    command = "compare", tmp_path / "a", tmp_path / "b", "--environments", games
    done = cli(*command, "--fail-on-regression", status=1)
    assert done.stderr.startswith("The gate fails, undecided: The verdict is undecided.")
    assert "About 4 passes a side would decide it" in done.stderr
    assert (A in done.stdout, B in done.stdout) == (True, False)
    assert [row["game_id"] for row in cli_rows(*command) if row["scope"] == "game"] == [A, B]


def test_the_headline_follows_no_scrap(tmp_path, games):
    def evaluate(day, plays, commit, **card):
        card = card_of(plays, agent="ann", commit=commit, open_at=f"2026-06-0{day}T09:00:00Z", **card)
        for play in plays:
            play.save(tmp_path / "runs" / card["card_id"])
        write_json(tmp_path / "runs" / card["card_id"] / "scorecard.json", card)
        project.build()
        return json.loads((project.root / "metrics.json").read_text())["by_family"]["ann"]

    project = QuickProject.make(tmp_path / "p", environments=["../games"], recordings={"runs": {"path": "../runs"}})
    first = evaluate(1, [Play(2, A), Play(2, B)], "1111aaa")
    assert first == {"commit": "1111aaa", "games": 2, "passes": 1, "mean_score": 30, "score_ceiling": 30}
    assert evaluate(2, [Play(0, A)], "2222bbb") == first
    assert evaluate(3, [Play(0, A), Play(0, B, after=0)], "3333ccc") == first
    assert evaluate(4, [Play(0, A), Play(0, B)], "4444ddd", is_finished=False) == first
    assert evaluate(5, [Play(0, A), Play(0, B)], "1111aaa", is_finished=False) == first
    assert evaluate(6, [Play(1, A), Play(1, B)], "5555eee")["mean_score"] == 10


def test_a_finished_shard_is_no_headline_until_the_crashed_one_is_played_again(tmp_path, games):
    def headlines(*shards):
        for day, play, is_finished in shards:
            card = card_of([play], agent="ann", open_at=f"2026-06-0{day}T09:00:00Z", is_finished=is_finished)
            write_json(tmp_path / "runs" / card["card_id"] / "scorecard.json", card)
        project.build()
        by_family = json.loads((project.root / "metrics.json").read_text())["by_family"]
        return [(each["games"], each["mean_score"]) for each in by_family.values()]

    project = QuickProject.make(tmp_path / "p", environments=["../games"], recordings={"runs": {"path": "../runs"}})
    assert headlines((1, Play(4, A), True), (2, Play(0, B), False)) == []
    assert headlines((3, Play(1, B), True)) == [(2, 55)]


def test_a_run_with_one_cancelled_play_gives_no_headline_from_its_other_passes(tmp_path, games):
    document = benchmark_of([Play(4, A), Play(1, A)], start_time="2026-06-01T09:00:00")
    document["game_runs"][1]["state"] = "cancelled"
    write_json(tmp_path / "runs/benchmark.json", document)
    project = QuickProject.make(tmp_path / "p", environments=["../games"], recordings={"runs": {"path": "../runs"}})
    project.build()
    assert json.loads((project.root / "metrics.json").read_text())["by_family"] == {}
    options = "--environments", games, "--budget", 2, "--format", "latex"
    caption = cli("rank", tmp_path / "runs", *options).stdout.splitlines()[2]
    for words in ("Unfinished.", "1 interrupted play.", "2 unrecorded plays.", r"Budget 2\ensuremath{\times}."):
        assert words in caption


def test_uncommitted_code_is_not_its_commit(tmp_path, games):
    files = {
        "clean": {"git_info.txt": f"commit: {COMMIT}\n\n"},
        "edited": {"git_info.txt": f"commit: {COMMIT}\n\ndiff --git a/a.py b/a.py\n+private"},
        "added": {"git_info.txt": f"commit: {COMMIT}\n\n", "git_status.txt": "git status:\n  agent dd50b55 DIRTY main"},
    }
    for name, texts in files.items():
        duck_run(tmp_path / "runs" / name, ["won" if name == "clean" else "gave_up"])
        for file, text in texts.items():
            (tmp_path / "runs" / name / file).write_text(text)
    result = Result(tmp_path / "runs", games=games, agent="{commit}")
    assert {card["scorecard_id"]: card["is_dirty"] for card in result.scorecards} == {n: n != "clean" for n in files}
    assert result.means == {"dd50b55": 100, "dd50b55-dirty": 10}
    options = "--environments", games
    assert "scores 100.00" in cli("explain", "dd50b55", tmp_path / "runs", *options).stdout
    cli("bundle", tmp_path / "runs/edited", *options, "--output", tmp_path / "a.zip")
    assert [card["is_dirty"] for card in Result(tmp_path / "a.zip", games=games).scorecards] == [True]
