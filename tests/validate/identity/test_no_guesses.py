"""Each fact that decides a total is stated, declared or unknown."""

import shutil

import pytest

from projects import QuickProject
from scripted import A, B, Play, Result, benchmark_of, card_of, write_json
from support import write_lines

CALLS = [{"event": "request", "messages": [{"role": "user", "content": "Your move."}]}] * 2


def evaluation(folder, levels, **fields):
    card = card_of([play := Play(levels)], **fields)
    play.save(home := folder / card["card_id"])
    return write_json(home / "scorecard.json", card).parent


def with_history(card, plays):
    for run, play in zip(card["game_runs"], plays, strict=True):
        run["history"] = [{"action": {"id": "ACTION1"}}] * sum(play.level_actions)
    return card


@pytest.mark.parametrize(
    ("first", "second", "agents"),
    [
        ({"tags": ["gpt-4o-2024-05-13"]}, {"tags": ["gpt-4o-2024-08-06"]}, 2),
        ({"tags": ["prep1"]}, {"tags": ["prep2"]}, 2),
        ({"opaque": {"seed_prompt": "a"}}, {"opaque": {"seed_prompt": "b"}}, 2),
        ({"opaque": {"actions_per_game": 80}}, {"opaque": {"actions_per_game": 400}}, 2),
        ({"opaque": {"limit": 10**10}}, {"opaque": {"limit": 10**11}}, 2),
        ({"source_url": "https://example.org/20260101"}, {"source_url": "https://example.org/20260102"}, 2),
        ({"tags": ["x", "seed=3", A]}, {"tags": ["x", "seed=4", "game:bb01"]}, 1),
        ({"tags": ["x", "2026-06-01T09:00:00Z"]}, {"tags": ["x", "20260602_101500"]}, 1),
        ({"opaque": {"t": 1, "Trial": 1, "games": [A]}}, {"opaque": {"t": 1, "Trial": 2, "games": [A, B]}}, 1),
        ({"opaque": {"run": {"Trial": 1}}}, {"opaque": {"run": {"Trial": 2}}}, 2),
        ({"opaque": {"on": [A]}}, {"opaque": {"on": [A, B]}}, 2),
    ],
)
def test_values_are_compared_whole(runs, result, first, second, agents):
    evaluation(runs, 1, **first)
    evaluation(runs, 4, **second)
    assert sorted(result().means.values()) == ([10, 100] if agents == 2 else [55])


@pytest.mark.parametrize("has_history", [False, True])
def test_a_copy_of_a_duck_run_without_logs_counts_once(runs, result, has_history):
    plays = [Play(levels, game) for levels in (1, 3) for game in (A, B)]
    card = benchmark_of(plays, start_time="2026-06-01T09:00:00")
    write_json(runs / "run/benchmark.json", with_history(card, plays) if has_history else card)
    for number, play in enumerate(plays):
        play.save_viewer_data(runs / "run/artifacts", number // 2)
    for name in ("backup", "the copy"):
        shutil.copytree(runs / "run", runs / name)
    found = result(agent="x")
    assert ([(each["scorecards"], each["mean_score"]) for each in found.agents], len(found.runs)) == ([(2, 35)], 4)


def test_a_log_of_model_calls_has_no_effect_excluded_or_not(runs, result, tmp_path):
    plays = [Play(1, A), Play(3, B)]
    write_json(runs / "benchmark.json", with_history(benchmark_of(plays), plays))
    without = result().runs
    assert [run["is_recorded"] for run in without] == [True, True]
    write_lines(runs / f"{A}_p0_requests.jsonl", CALLS)
    assert result().runs == result(exclude=["*requests*"]).runs == without
    source = {"path": "../runs", "exclude": ["*requests*"]}
    project = QuickProject.make(tmp_path / "p", environments=["../games"], recordings={"runs": source})
    project.build()
    assert project.rows("SELECT mean_score, games FROM agent_scores") == [(35, 2)]


def test_an_excluded_log_under_a_longer_name_is_still_left_out(runs, result):
    write_json(runs / "benchmark.json", benchmark_of([play := Play(1, A), Play(3, B)]))
    write_lines(runs / f"{A}_p0_mine.jsonl", play.lines("duck"))
    assert result(exclude=["*mine*"]).means == {"duckling": 60}


@pytest.mark.parametrize("below", [".", "recordings"])
def test_a_scorecard_that_is_packed_among_others_is_of_their_agent(runs, result, tmp_path, below):
    evaluation(runs, 1)
    evaluation(runs, 2)
    evaluation(tmp_path / "monday" / below, 4)
    shutil.make_archive(runs / "monday", "gztar", tmp_path / "monday")
    assert result().means == {"runs": 46.67}


def test_an_archive_beside_another_parent_is_another_agent(runs, result, tmp_path):
    evaluation(runs / "v1", 1)
    evaluation(tmp_path / "v2", 4)
    shutil.make_archive(runs / "v2", "gztar", tmp_path / "v2")
    assert result().means == {"runs (v1)": 10, "runs (v2)": 100}


@pytest.mark.parametrize("loser", [1, 2])
def test_an_emptied_file_lifts_no_pass(runs, result, loser):
    files = [play.save(runs) for play in (Play(4, A), Play(0, B), Play(0, A), Play(4, B))]
    assert list(result().scores.values()) == [50, 50]
    files[loser].write_text("")
    found = result()
    assert sorted((card["score"], card["score_ceiling"]) for card in found.scorecards) == [(0, 50), (50, 100)]
    assert found.ranges == [(50, 75)]


def test_of_two_old_versions_only_the_newer_counts(runs, tmp_path):
    for day, version in enumerate(("c", "a", "b"), 1):
        metadata = {"game_id": f"aa01-{version}", "baseline_actions": [4] * 4, "date_downloaded": f"2026-06-0{day}"}
        write_json(tmp_path / f"games/aa01/{version}/metadata.json", metadata)
    Play(4, "aa01-c").save(runs / "first")
    Play(1, "aa01-a").save(runs / "second")
    assert Result(runs, games=tmp_path / "games").means == {"runs": 10}
