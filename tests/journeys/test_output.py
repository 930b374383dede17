"""Formats, exit statuses and messages."""

import csv
import io
import sys

import pytest

from arcledger.cli.output import print_rows
from support import DEMO, GAMES, cli, cli_rows, record, winning

GUID = "12345678-1234-1234-1234-123456789abc"
HOSTILE = "=1+1 | [red]'\x1b[2J<b>"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "."], "holds no recording"),
        (["score", "nowhere"], "does not exist"),
        (["check", DEMO, "--environments", "nowhere"], "does not exist"),
        (["score", DEMO, "--rules", "2020"], "2026-04"),
        (["score", DEMO, "--environments", GAMES, "--format", "scorecard"], "--scorecard"),
        (["sql", "FROM runs"], "arcledger init"),
        (["sql", "FROM runs", "--rules", "2026-01"], "arcledger init"),
        (["sql", "FROM runs", "--agent", "ann"], "params.yaml"),
        (["sql", "FROM nothing", DEMO], "SHOW TABLES"),
        (["sql", "", DEMO], "empty"),
        (["diff", DEMO / "recordings", DEMO / "recordings"], "holds 11 recordings"),
        (["compare", DEMO, "mistyped"], "mistyped does not exist"),
        (["explain", "nobody", DEMO / "recordings/careful"], "--agent '{folder}'"),
        (["export", DEMO, "--output", "."], "is a folder"),
        (["bundle", DEMO, "--output", "result.tar"], "ends in .zip"),
        (["trim", DEMO / "recordings/careful", "--output", DEMO / "gates.py"], "is a file"),
        (["init", "project", "--recordings", "nowhere"], "does not exist"),
    ],
)
def test_wrong_usage_exits_with_2(tmp_path, arguments, words):
    assert words in cli(*arguments, cwd=tmp_path, status=2).stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("by", "count"), [("level", 36), ("run", 9), ("game", 11), ("scorecard", 11), ("tag", 11), ("agent", 3)]
)
def test_each_score_table_prints_despite_rejected_files(by, count):
    # The default for --environments is the folder of that name in the working directory.
    done = cli("score", "recordings", "--by", by, cwd=DEMO, status=1)
    assert len(done.stdout.splitlines()) == count + 2
    assert "frame-shape" in done.stderr


def test_users_text_stays_text_in_every_format(tmp_path):
    record(tmp_path / HOSTILE, winning(1))
    arguments = "sql", "SELECT agent, score FROM runs", tmp_path / HOSTILE, "--environments", GAMES
    assert cli_rows(*arguments) == [{"agent": HOSTILE, "score": 10}]
    assert list(csv.reader(io.StringIO(cli(*arguments, "--format", "csv").stdout)))[1] == [
        r"'=1+1 | [red]'\x1b[2J<b>",
        "10.0",
    ]
    assert r"=1+1 | [red]'\x1b[2J<b>" in cli(*arguments).stdout
    assert r"| =1+1 \| \[red\]'\\x1b\[2J&lt;b&gt; | 10.000 |" in cli(*arguments, "--format", "markdown").stdout


def test_a_clean_check_prints_nothing_and_writes_nothing(tmp_path):
    record(tmp_path, winning(1))
    before = list(tmp_path.rglob("*"))
    done = cli("check", ".", "--environments", GAMES, cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("", "Checked 1 recording, 2 metadata files: 0 errors, 0 warnings.\n")
    assert list(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(("width", "shown"), [(200, GUID), (50, "12345678…"), (20, f"scorecard_id  {GUID}")])
def test_a_table_fits_the_terminal_without_breaking_an_id(capsys, monkeypatch, width, shown):
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_rows([(GUID, "ls20-9607627b", 1.5)], ["scorecard_id", "game_id", "score"], "table")
    printed = capsys.readouterr().out
    assert all(text in printed for text in (shown, "ls20-9607627b", "1.500"))


def test_a_table_has_no_exponent_and_no_competition_score():
    arguments = DEMO / "recordings/careful", "--environments", GAMES
    said = cli("sql", "SELECT 3.84e-4::DOUBLE, -1e-17::DOUBLE, 12.5::DOUBLE", *arguments).stdout
    assert said.splitlines()[-1].split() == ["0.000384", "0.000", "12.500"]
    assert "competition" not in cli("score", *arguments, "--by", "scorecard").stdout
