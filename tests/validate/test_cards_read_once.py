"""What a build keeps of its cards, beside reading them again."""

import shutil
from unittest import mock

from arcledger.translate import histories
from arcledger.validate import card_checks
from projects import QuickProject
from scripted import A, B, Play, benchmark_of, card_of, write_games, write_json


def duck_run(folder, levels):
    plays = [Play(levels, A), Play(1, B)]
    benchmark = benchmark_of(plays)
    for run in benchmark["game_runs"]:
        move = {"action": {"id": "ACTION1"}, "generated_tokens": 7, "wallclock_seconds": 1.5}
        run["history"] = [move] * sum(run["actions_per_level"])
    write_json(folder / "benchmark.json", benchmark)


def validated(project):
    project.pull()
    with mock.patch.object(card_checks, "_read", wraps=card_checks._read) as read:
        project.stage("validate")
    return [call.args[0].path for call in read.call_args_list], project.digests("validated")


def test_a_card_is_read_once_and_gives_what_reading_it_again_would(tmp_path, monkeypatch):
    write_games(tmp_path / "games")
    duck_run(tmp_path / "runs/duck", 2)
    write_json(tmp_path / "runs/one/scorecard.json", card_of([Play(2, A)]))
    (tmp_path / "runs/one/arcledger.json").write_text('{"agnet": "misspelt"}')
    project = QuickProject.make(tmp_path / "p", environments=["../games"], recordings={"runs": {"path": "../runs"}})
    assert len(validated(project)[0]) == 3
    write_json(tmp_path / "runs/two/scorecard.json", card_of([Play(3, A)]))
    read, kept = validated(project)
    assert read == ["two/scorecard.json"]
    shutil.rmtree(project.root / ".arcledger/cache")
    read, plain = validated(project)
    assert (len(read), plain) == (4, kept)
    # A credential that is new here may stand in any of them.
    monkeypatch.setenv("OTHER_API_KEY", "q7Zr2mK9xW4pL8vN3tB6")
    assert len(validated(project)[0]) == 4


def test_workers_write_out_the_same_histories(tmp_path, monkeypatch):
    monkeypatch.setattr(histories, "_JOB_BYTES", 1)
    for levels in (1, 2, 3):
        duck_run(tmp_path / f"runs/duck-{levels}", levels)
    project = QuickProject.make(tmp_path / "p", recordings={"runs": {"path": "../runs"}})
    project.pull()

    def written(workers):
        shutil.rmtree(project.root / ".arcledger/cache", ignore_errors=True)
        project.params(compute={"workers": workers})
        return [item for item in histories.with_histories(project.origin).inputs if item.written_out]

    assert len(alone := written(1)) == 6
    assert written(2) == alone
