"""Plays that were once misread, in the shapes that people publish."""

import json
import tarfile

import pytest
from xopen import xopen

from scripted import A, B, Play, Result, card_of, write_games, write_json
from support import GAMES, RESET, UP, cli, cli_rows, column, load, read_lines, record, winning, write_lines
from writers import as_writer


@pytest.fixture
def result(tmp_path):
    return lambda: Result(tmp_path / "runs", games=write_games(tmp_path / "games"))


@pytest.mark.sampled
@pytest.mark.parametrize("suffix", ["_final", ".old", "_seed0", "-2"])
@pytest.mark.parametrize("writer", ["toolkit", "server", "agents-2026"])
def test_a_suffix_after_the_guid_changes_nothing(tmp_path, result, suffix, writer):
    Play(4, A).save(tmp_path / "runs", writer)
    file = Play(1, B).save(tmp_path / "runs", writer)
    file.rename(file.with_stem(file.stem + suffix))
    found = result()
    assert (list(found.means.values()), found.codes) == ([55], [])


@pytest.mark.parametrize("position", [{"x": -1, "y": -1}, {"x": 64, "y": 900}, {"x": 3}])
def test_a_click_off_the_board_counts_as_it_does_officially(tmp_path, position):
    (file,), card = record(tmp_path, [(6, position)] * 5 + winning(1))
    tables = load(file)
    assert column(tables, "SELECT score FROM runs") == [card.score] == [pytest.approx(5.625)]
    assert column(tables, "SELECT severity FROM findings") == ["warning"]
    assert [row["status"] for row in cli_rows("replay", file, "--environments", GAMES)] == ["verified"]


@pytest.mark.parametrize("level_only", [False, True])
def test_a_first_line_that_is_the_agents_own_reset_is_counted_as_the_toolkit_does(tmp_path, level_only):
    (file,), card = record(tmp_path / "played", [RESET, UP, UP, UP, *winning(1)], level_only=level_only)
    own = write_lines(
        tmp_path / "run" / f"gt01.bot.{file.stem[-36:]}.recording.jsonl", as_writer("agents-2026", read_lines(file))
    )
    alone = load(own, resets="level-only" if level_only else "auto")
    (tmp_path / "run/scorecard.json").write_text(card.model_dump_json())
    carded = load(tmp_path / "run")
    for tables in (alone, carded):
        assert column(tables, "SELECT score FROM scorecard_scores") == [pytest.approx(card.score)]
    assert card.score == pytest.approx(6.694 if level_only else 8.1, abs=1e-3)
    assert column(carded, "SELECT code FROM findings") == []


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_cards_and_recordings_in_utf_16_are_read(tmp_path, result, encoding):
    won, lost = Play(4, A), Play(0, B)
    for file in (won.save(tmp_path / "runs"), write_json(tmp_path / "runs/result.json", card_of([won, lost]))):
        file.write_text(file.read_text().replace("\n", "\r\n"), encoding)
    found = result()
    assert (list(found.scores.values()), found.codes) == ([50], ["recording-missing"])


@pytest.mark.parametrize(("ending", "packing"), [("tzst", "zst"), ("txz", "xz"), ("tbz2", "bz2")])
def test_short_endings_of_packed_archives_are_read(tmp_path, result, ending, packing):
    Play(4, A).save(tmp_path / "runs")
    with (
        xopen(tmp_path / f"runs/more.{ending}", "wb", format=packing, threads=0) as stream,
        tarfile.open(fileobj=stream, mode="w|") as tar,
    ):
        tar.add(Play(0, B).save(tmp_path), "lost.jsonl")
    assert result().means == {"runs": 50}


def test_files_that_no_writer_wrote_are_passed_over(tmp_path, result):
    runs, play = tmp_path / "runs", Play(2)
    file, seen = play.save(runs, "agents-2026"), play.lines()[1]["data"]
    write_lines(file.with_name(file.name.replace(".recording", ".llm")), [{"ok": True}] * 2_000)
    write_lines(runs / "calls.jsonl", [{"game_id": A, "data": {"prompt": "Your move."}}])
    write_json(runs / "memory.json", [{"before": seen, "after": seen}] * 2)
    write_json(runs / "tree/state.json", {"observation": seen})
    (runs / "debug.jsonl").touch()
    found = result()
    assert (found.scores, found.codes, found.passed_over) == ({"runs": 30}, [], 5)
    assert "Passed over 5 files" in cli("score", runs, "--environments", tmp_path / "games").stderr
    assert "no recording or card" in cli("check", runs / "calls.jsonl", status=2).stderr


def test_a_card_that_is_kept_as_a_string_is_read_and_bundled(tmp_path, result):
    write_json(tmp_path / "runs/result.json", {"info": {"answer": json.dumps(card_of([Play(2, A), Play(3, B)]))}})
    assert result().means == {"runs": 45}
    cli("bundle", tmp_path / "runs", "--environments", tmp_path / "games", "--output", tmp_path / "b.zip")
    assert "scores 45.000" in cli("verify", tmp_path / "b.zip").stdout


@pytest.mark.parametrize("cost", [{"total_cost": 0.25}, 0.25])
def test_equal_replies_in_the_benchmarking_harness_are_each_a_call(tmp_path, cost):
    play, reply = Play(0, after=10), {"reasoning_summary": "Go up.", "usage": {"total_tokens": 9}, "cost": cost}
    lines = play.lines("agents-2026")
    for line in lines:
        line["data"]["action_input"]["reasoning"] = reply
    tables = load(write_lines(tmp_path / play.name("benchmarking"), lines), environments=write_games(tmp_path / "g"))
    assert tables.sql("SELECT cost_usd, total_tokens FROM agent_scores").fetchall() == [(2.5, 90)]
    assert set(column(tables, "SELECT thought FROM steps")) == {"Go up."}


@pytest.mark.parametrize(("budget", "allowed"), [(2.3, 115), (1.1, 55), (1.01, 51)])
def test_a_budget_allows_its_multiple_of_the_baseline_rounded_up(tmp_path, budget, allowed):
    for pace in (allowed, allowed + 1):
        Play(1, pace=pace).save(tmp_path / "runs")
    tables = load(tmp_path / "runs", environments=write_games(tmp_path / "games", baseline=[50] * 4), budget=budget)
    assert column(tables, "SELECT score > 0 FROM runs ORDER BY actions") == [True, False]


def test_a_list_of_actions_that_leaves_a_reset_in_doubt_names_both_scores(tmp_path):
    actions = [*winning(1), RESET, *winning(2, start=1)]
    (file,), card = record(tmp_path / "played", actions, level_only=True, frames=False)
    listed = write_lines(tmp_path / "gt01.jsonl", as_writer("actions-only", read_lines(file)))
    command = "replay", listed, "--environments", GAMES
    said = cli(*command).stderr
    assert f"{listed}:{len(winning(1)) + 1} reset-ambiguous" in said
    assert f"10.0 if it did, as is assumed, and {card.score} with `resets` set to level-only" in said
    assert "reset-ambiguous" not in cli(*command, "--resets", "level-only").output
