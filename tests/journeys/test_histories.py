"""The actions in Duck's `benchmark.json`, where a log is missing."""

import shutil

import polars as pl
import pytest

from arcledger.cli.options import Reading
from arcledger.tables.steps import FOLDER, write_steps
from arcledger_schemas.domain import ACTIONS
from support import GAMES, NEW, cli_rows, column, load_whole, read_lines, record, rewrite, winning, write_lines
from writers import as_writer

RUNS = "SELECT parse_filename(path), score, is_recorded FROM runs ORDER BY scorecard_id"


@pytest.fixture
def run(tmp_path):
    """Two passes that complete one level and two. Only the first has its log."""

    def entry(levels):
        history = [
            {"action": {"id": ACTIONS[action], "data": place}, "generated_tokens": 10, "wallclock_seconds": number}
            for number, (action, place) in enumerate(winning(levels), 1)
        ]
        counts = [len(winning(level + 1, start=level)) * (level < levels) for level in range(4)]
        return {"game_id": NEW, "history": history, "actions_per_level": counts, "levels_completed": levels}

    write_lines(
        tmp_path / "run/benchmark.json", [{"start_time": "2026-06-01T09:00", "game_runs": [entry(1), entry(2)]}]
    )
    (file,), _ = record(tmp_path / "toolkit", winning(1))
    write_lines(tmp_path / f"run/artifacts/{NEW}_p0_events.jsonl", as_writer("duck", read_lines(file)))
    return tmp_path / "run"


def test_the_history_stands_in_for_a_missing_log(run):
    tables = load_whole(run)
    assert tables.execute(RUNS).fetchall() == [
        (f"{NEW}_p0_events.jsonl", 10, True),
        (f"benchmark.json#{NEW}_p1", 30, True),
    ]
    assert column(tables, "SELECT code FROM findings") == []
    assert column(tables, "SELECT count(*) FROM steps WHERE is_counted") == [len(winning(1)) + len(winning(2))]
    assert [row["status"] for row in cli_rows("replay", run, "--environments", GAMES)] == ["verified"] * 2
    assert column(load_whole(run, replay=True), "SELECT has_frames FROM recordings") == [True, True]


def test_a_log_that_lost_its_name_is_not_counted_twice(run):
    next(run.glob("artifacts/*")).rename(run / "artifacts/first.jsonl")
    assert [row[:2] for row in load_whole(run).execute(RUNS).fetchall()] == [
        ("first.jsonl", 10),
        (f"benchmark.json#{NEW}_p1", 30),
    ]


def test_an_excluded_log_does_not_come_back(run):
    assert column(load_whole(run, exclude="*_p0_*"), "SELECT score FROM runs") == [30]


def test_a_copy_of_the_card_alone_adds_nothing(run, tmp_path):
    (tmp_path / "backup").mkdir()
    shutil.copy(run / "benchmark.json", tmp_path / "backup")
    totals = load_whole(run, tmp_path / "backup").execute("SELECT scorecards, mean_score FROM agent_scores").fetchall()
    assert totals == [(2, 20)]


LOGGED = """SELECT output_tokens, total_tokens FROM steps
    SEMI JOIN (FROM runs WHERE path LIKE '%_events%') USING (recording_hash)"""


def meter(lines):
    for number, move in enumerate(lines[0]["game_runs"][0]["history"], 1):
        move.update(generated_tokens=number, uncached_input_tokens=100)


def test_a_log_gets_the_tokens_of_its_history(run):
    rewrite(run / "benchmark.json", meter)
    tokens = load_whole(run).execute(f"{LOGGED} ORDER BY line").fetchall()
    assert tokens == [(None, None), *((number, 100 + number) for number in range(1, 8))]


@pytest.mark.parametrize("lost", [3, -1], ids=["a line in the middle", "the end"])
def test_a_log_with_other_actions_than_the_history_gets_no_tokens(run, lost):
    rewrite(next(run.glob("artifacts/*")), lambda lines: lines.pop(lost))
    assert load_whole(run).execute(LOGGED).fetchall() == [(None, None)] * 7


def test_steps_are_written_again_when_only_the_history_changed(run, tmp_path):
    rewrite(run / "benchmark.json", lambda lines: lines[0]["game_runs"].pop())

    def total(name, earlier=None):
        with Reading(environments=[GAMES]).ledger([run]) as (ledger, _):
            write_steps(ledger, tmp_path / name, earlier)
        return pl.read_parquet(tmp_path / name / FOLDER)["output_tokens"].sum()

    assert total("before") == 70
    rewrite(run / "benchmark.json", meter)
    assert total("after", tmp_path / "before") == 28
