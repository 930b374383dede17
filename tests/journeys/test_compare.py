"""Comparing agents."""

import numpy as np
import pytest

from arcledger.analysis.compare import compare
from arcledger.analysis.sides import find_side
from arcledger.stats.bootstrap import bootstrap_interval
from support import DEMO, GAMES, NEW, OLD, cli, cli_rows, fetch, load, record, winning

CAREFUL, HASTY = DEMO / "recordings/careful", DEMO / "recordings/hasty"


def test_games_are_paired():
    a = np.array([[0.0, 30, 60, 90]])
    assert bootstrap_interval(a, a - 1) == pytest.approx((-1, -1))


def test_the_mean_stands_beside_the_best_of_n(tmp_path):
    record(tmp_path, winning(1), winning(3))
    record(tmp_path, winning(2))
    record(tmp_path, winning(1, OLD), game_id=OLD)
    (agent,) = fetch(load(tmp_path), "FROM agent_scores")
    expected = {"mean_score": 45, "best_of_n_score": 60}
    assert {key: agent[key] for key in expected} == pytest.approx(expected)
    assert (agent["scorecards"], agent["has_same_games"]) == (2, True)


def test_a_game_is_compared_by_its_current_version(tmp_path):
    record(tmp_path / "a", winning(4))
    record(tmp_path / "a", winning(1, OLD), game_id=OLD)
    _, card = record(tmp_path / "b", winning(2))
    tables = load(tmp_path / "a", tmp_path / "b")
    comparison = compare(find_side(tables, "a"), find_side(tables, card.card_id[:8]))
    rows = [(row["scope"], row["game_id"], row["level"], row["difference"]) for row in comparison.rows]
    assert rows == [
        ("overall", None, None, -70),
        ("game", NEW, None, -70),
        ("level", NEW, 4, -40),
        ("level", NEW, 3, -30),
    ]
    notes = " ".join(comparison.notes)
    assert "no verdict, as there are too few passes" in notes
    assert not comparison.is_regression


def test_the_command_gates_and_repeats_itself():
    options = "--environments", GAMES, "--fail-on-regression"
    worse = cli_rows("compare", CAREFUL, HASTY, *options, status=1)
    assert worse[0]["low"] < worse[0]["difference"] < worse[0]["high"] < 0
    assert cli_rows("compare", "careful", "hasty", CAREFUL, HASTY, *options, status=1) == worse
    assert "B is better" in cli("compare", HASTY, CAREFUL, *options).stderr
    assert "that takes 6 games" in cli("compare", HASTY, CAREFUL, *options, "--over", "games").stderr
    assert "The agents are: careful" in cli("compare", "careful", "nobody", CAREFUL, status=2).stderr
