"""A Duck run that is written over an earlier one, whose files were not cleared away."""

import json
import re
import shutil

import pytest

from arcledger.runtime.errors import UsageError
from arcledger.store.merging import take_in
from projects import QuickProject
from scripted import A, B, Play, Result, benchmark_of, write_games, write_json


def ledger_in(folder):
    write_games(folder / "games")
    return QuickProject.make(folder / "p", environments=["../games"], recordings={"runs": {"path": "../runs"}})


def write_run(folder, day, plays, logged=(), **fields):
    card = benchmark_of(plays, start_time=f"2026-07-0{day}T09:00:00.5")
    for play, run in zip(plays, card["game_runs"], strict=True):
        history = [{"action": {"id": "ACTION1"}}] * sum(play.level_actions)
        run |= {"started_at": f"2026-07-01T09:00:00.{play.route}", "history": history} | fields
    write_json(folder / "benchmark.json", card)
    for play in logged:
        play.save_with_thoughts(folder / "artifacts")
        play.save_viewer_data(folder / "artifacts")


def totals(project):
    project.build()
    return dict(project.rows("SELECT scorecard_id, round(score, 6) FROM scorecard_scores"))


def excluding(project, *patterns):
    project.params(recordings={"runs": {"path": "../runs", "exclude": patterns}})
    return project.paths("scorecard")


@pytest.mark.parametrize(("before", "now", "scores"), [(1, 3, (20, 35)), (3, 1, (45, 10))])
def test_a_log_that_was_left_behind_stays_with_the_earlier_run(tmp_path, before, now, scores):
    project, run = ledger_in(tmp_path), tmp_path / "runs/duck"
    first, second = [Play(before, A), Play(2, B)], [Play(now, A), Play(1, B)]
    write_run(run, 1, first, logged=first)
    project.pull()
    write_run(run, 2, second, logged=second[1:])
    assert totals(project) == dict(zip(("duck~1", "duck"), scores, strict=True))
    assert project.rows("SELECT count(*), count_if(is_recorded) FROM runs") == [(4, 4)]
    assert project.rows("SELECT code FROM findings WHERE code LIKE 'card%'") == []
    excluding(project, "duck~1")
    assert totals(project) == {"duck": scores[1]}


def test_a_play_that_a_resumed_run_keeps_counts_once(tmp_path):
    project, run, kept = ledger_in(tmp_path), tmp_path / "runs/duck", Play(4, A)
    project.params(groups={"both": "duck"})
    for day, other in ((1, Play(0, B)), (2, Play(2, B))):
        write_run(run, day, [kept, other], logged=[kept, other])
        project.pull()
    assert totals(project) == {"duck~1": 50, "duck": 65}
    assert project.rows("SELECT count(*) FROM runs") == [(3,)]


def test_the_card_of_a_later_run_does_not_speak_for_a_log_that_was_copied_there(tmp_path):
    games, play = write_games(tmp_path / "games"), Play(1, A)
    write_run(tmp_path / "runs/first", 1, [play], logged=[play])
    shutil.copytree(tmp_path / "runs/first", tmp_path / "runs/second")
    write_run(tmp_path / "runs/second", 2, [Play(3, A)])
    alone = Result(tmp_path / "runs/second", games=games).scores
    assert Result(tmp_path / "runs", games=games).scores == {"first": 10} | alone


def test_each_run_of_a_folder_has_a_name_that_no_wildcard_hits_by_chance(tmp_path):
    project = ledger_in(tmp_path)
    for day in (1, 2):
        write_run(tmp_path / "runs/duck", day, [Play(day, A)])
        project.pull()
    earlier, newest = "duck~1/benchmark.json", "duck/benchmark.json"
    lasting = project.store.files[-1].edition
    for pattern, left in {
        "duck": [],
        "duck~1": [newest],
        "*~*": [newest],
        "duck~2": [earlier],
        f"duck~{lasting}": [earlier],
        f"*{lasting[-2:]}": [newest, earlier],
    }.items():
        assert excluding(project, pattern) == left, pattern
    excluding(project)
    project.params(groups={"late": "duck~2"})
    project.build()
    assert project.rows("SELECT scorecard_id FROM scorecard_scores WHERE agent = 'late'") == [("duck",)]


def test_a_union_of_stores_never_turns_an_exclusion_on_a_teammates_run(tmp_path):
    ada, bob = ledger_in(tmp_path / "ada"), ledger_in(tmp_path / "bob")
    for day, clone, levels in ((1, ada, 1), (2, bob, 2), (3, ada, 3), (4, ada, 4)):
        write_run(clone.root / "../runs/duck", day, [Play(levels, A)])
        clone.pull()
    shutil.copytree(bob.store.root, ada.store.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("index.jsonl"))
    excluding(ada, "duck~2")
    before = ada.store.text
    with pytest.raises(UsageError, match="`duck~2`, which would name another pass") as refusal:
        take_in(ada.store, bob.store.history)
    assert ada.store.text == before
    excluding(ada, *re.findall(r"`(\S+)` \(yours\)", str(refusal.value)))
    take_in(ada.store, bob.store.history)
    assert sorted(totals(ada).values()) == [10, 30, 100]


def test_a_run_resumes_the_one_that_its_folder_held_at_the_time(tmp_path):
    project, runs = ledger_in(tmp_path), tmp_path / "runs"
    write_run(runs / "first", 1, [Play(1, A)], state="crashed")
    write_run(runs / "second", 2, [Play(2, A)])
    (runs / "second/arcledger.json").write_text(json.dumps({"resumes": "first"}))
    project.pull()
    write_run(runs / "first", 3, [Play(3, A)])
    project.build()
    assert project.rows("SELECT scorecard_id FROM scorecard_plays WHERE is_replaced") == [("first~1",)]
    assert project.rows("SELECT mean_score FROM agent_scores ORDER BY 1") == [(30,), (60,)]
