"""A Duck card that is corrected, copied or partly excluded after a build."""

import shutil

import pytest

from arcledger.formats.writers.duck import histories_in
from projects import QuickProject
from scripted import A, B, Play, benchmark_of, write_games, write_json
from support import cli

PLAYS = "SELECT game_id, score FROM runs ORDER BY ALL"


def save_card(folder, levels=2, seconds=61.25, start_time="2026-07-19T15:00:00"):
    card = benchmark_of([Play(levels, A), Play(1, B)], start_time=start_time)
    for run in card["game_runs"]:
        history = [{"action": {"id": "ACTION1"}}] * sum(run["actions_per_level"])
        run |= {"history": history, "final_wallclock_seconds": seconds}
    write_json(folder / "runs/duck/benchmark.json", card)


@pytest.fixture
def project(tmp_path):
    write_games(tmp_path / "games")
    save_card(tmp_path)
    ledger = QuickProject.make(tmp_path / "p", environments=["../games"], recordings={"runs": {"path": "../runs"}})
    ledger.pull()
    return ledger


@pytest.mark.parametrize(
    ("plays", "cards"), [({}, ["duck"]), ({"seconds": 59.5}, ["duck", "duck~1"]), ({"levels": 3}, ["duck", "duck~1"])]
)
def test_another_start_time_is_another_pass_only_if_the_plays_are_others(project, tmp_path, plays, cards):
    save_card(tmp_path, **plays, start_time="2026-07-19T17:00:00")
    project.pull()
    assert project.paths("scorecard") == [f"{name}/benchmark.json" for name in cards]


def test_a_teammates_old_copy_does_not_undo_a_correction(project, tmp_path):
    old = shutil.copytree(tmp_path / "runs/duck", tmp_path / "old")
    save_card(tmp_path, levels=3)
    project.pull()
    (tmp_path / "other/runs").mkdir(parents=True)
    shutil.copytree(tmp_path / "games", tmp_path / "other/games")
    teammate = QuickProject(shutil.copytree(project.root, tmp_path / "other/p"))
    teammate.pull()
    shutil.copytree(old, tmp_path / "other/runs/duck")
    assert "Another clone has since changed or removed 1 file" in teammate.pull()
    assert teammate.store.history == project.store.history


def test_a_play_that_only_a_card_lists_is_excluded_by_its_path(project, tmp_path):
    project.params(recordings={"runs": {"path": "../runs", "exclude": [f"duck/benchmark.json#{B}*"]}})
    project.build()
    assert project.rows(PLAYS) == [(A, 30)]
    cli("bundle", "duckling", "--output", tmp_path / "a.zip", cwd=project.root)
    assert "scores 30.000" in cli("verify", tmp_path / "a.zip").stdout


@pytest.mark.parametrize("edit", [('"levels_completed": 2', '"levels_completed": 2.0'), ("61.25", "NaN")])
def test_a_card_that_went_through_a_data_frame_keeps_its_steps(tmp_path, edit):
    save_card(tmp_path)
    card = tmp_path / "runs/duck/benchmark.json"
    clean = histories_in(card.read_bytes())
    assert edit[0] in card.read_text()
    edited = histories_in(card.read_text().replace(*edit).encode())
    assert [run.history for run in edited] == [run.history for run in clean] != []


@pytest.mark.parametrize(
    ("before", "now", "passes"),
    [("ab", "ab", 1), ("ab", "a", 1), ("a-", "ab", 1), ("ab", "ac", 2), ("ab", "cd", 2), ("--", "--", 2)],
)
def test_a_redated_card_is_the_same_pass_if_its_plays_began_as_before(tmp_path, before, now, passes):
    """Each letter is the instant at which a play began, and a dash a play that has not begun."""
    project = QuickProject.make(tmp_path / "p", recordings={"runs": {"path": "../runs"}})
    for hour, instants in enumerate((before, now)):
        card = benchmark_of([Play(0, A), Play(0, B)][: len(instants)], start_time=f"2026-07-19T1{hour}:00:00")
        for run, instant in zip(card["game_runs"], instants, strict=True):
            began = None if instant == "-" else f"2026-07-19T15:00:00.{ord(instant)}"
            run |= {"started_at": began, "final_wallclock_seconds": 0.0}
        write_json(tmp_path / "runs/duck/benchmark.json", card)
        project.pull()
    assert len(project.paths("scorecard")) == passes
