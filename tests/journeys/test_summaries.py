"""Summaries of a shape of the user's own, from the first message to the advice."""

import shlex

import pytest

from support import GAMES, NEW, cli, cli_rows, write_lines

QUERY = """SELECT entry ->> 'game' AS game, entry -> 'counts' AS level_actions, entry -> 'levels' AS levels_completed,
    entry -> 'total' AS actions
FROM (SELECT text AS entry FROM files)"""
PLAY = {"id": NEW, "levels_completed": 1, "level_actions": [12]}


def summary(tmp_path, counts, levels, total=None):
    file = write_lines(tmp_path / "logs/s.json", [{"game": NEW, "counts": counts, "levels": levels, "total": total}])
    (tmp_path / "m.sql").write_text(QUERY)
    return file, "--mapping", tmp_path / "m.sql", "--environments", GAMES


@pytest.mark.parametrize(
    ("counts", "levels", "total", "actions"),
    [
        ([12], 1, None, [12, None, 0, 0]),
        ([12], 1, 312, [12, 300, 0, 0]),
        ([12, 0], 1, None, [12, 0, 0, 0]),
        ([], 0, None, [None, 0, 0, 0]),
        ([], 0, 40, [40, 0, 0, 0]),
        ([9, 15, 24, 18], 4, 66, [9, 15, 24, 18]),
        ([9, 15, 24, 18], 4, 67, [9, 15, 24, 18]),
    ],
)
def test_a_level_that_is_not_listed_has_the_rest_or_no_count(tmp_path, counts, levels, total, actions):
    rows = cli_rows("score", *summary(tmp_path, counts, levels, total), "--by", "level")
    assert [row["actions"] for row in rows] == actions


def test_a_total_below_the_levels_is_rejected(tmp_path):
    assert "expected at least the sum" in cli("check", *summary(tmp_path, [12], 1, 5), status=1).output


def test_an_unknown_count_is_not_taken_for_an_early_stop(tmp_path):
    arguments = summary(tmp_path, [12], 1)
    assert "Allow more" not in cli("explain", *arguments).output
    cli("report", *arguments, "--output", tmp_path / "site")


@pytest.mark.parametrize(
    ("name", "lines"),
    [("s.json", [{"games": [PLAY]}]), ("s.json", [PLAY]), ("s.json", [{"a-1": PLAY}]), ("s.log", [PLAY, PLAY])],
)
def test_the_mapping_that_the_message_shows_scores_the_file_that_it_names(tmp_path, name, lines):
    write_lines(tmp_path / "repo/package.json", [{"name": "x"}])
    write_lines(tmp_path / "repo/runs" / name, lines)
    command = "score", "repo", "--environments", GAMES
    message = cli(*command, status=2, cwd=tmp_path).output
    assert f"runs/{name} holds the game id {NEW}." in message
    assert "package.json" not in message
    assert "docs/" not in message
    (tmp_path / "mapping.sql").write_text("\n".join(line for line in message.splitlines() if line.startswith("    ")))
    options = shlex.split(message.partition("Then add ")[2].splitlines()[0])
    assert {row["score"] for row in cli_rows(*command, *options, cwd=tmp_path)} == {5.625}
