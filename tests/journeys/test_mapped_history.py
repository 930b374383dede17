"""A project keeps the history of a log as it does that of a recording."""

import json
from unittest import mock

import pytest

from mapped import STEPS, SUMMARIES, rows, summary
from projects import QuickProject
from scripted import A, B, write_games, write_json
from support import cli

SCORES = "SELECT scorecard_id, score FROM scorecard_scores ORDER BY ALL"
KINDS = {
    "actions": (STEPS, rows(A, 2, action=2), rows(A, 1), rows(A, 4) + rows(B, 1)),
    "summaries": (
        SUMMARIES,
        [summary(A, 2, level_actions=[4, 3])],
        [summary(A, 1, level_actions=[4, 4])],
        [summary(A, 4), summary(B, 1)],
    ),
}


@pytest.fixture(params=KINDS)
def story(request, tmp_path):
    """A project, and three contents of its log: one evaluation, another, and that other once it has grown."""
    query, *contents = KINDS[request.param]
    (tmp_path / "logs.sql").write_text(query)
    (tmp_path / "logs/run").mkdir(parents=True)
    reading = "--mapping", "logs.sql", "--match", "run/*.json", "--environments", write_games(tmp_path / "games")
    cli("init", "ledger", "--recordings", "logs", *reading, cwd=tmp_path)
    project = QuickProject(tmp_path / "ledger")

    def holding(content):
        (tmp_path / "logs/run/results.json").write_text(content if isinstance(content, str) else json.dumps(content))
        project.build()
        return project.rows(SCORES)

    return project, holding, *contents


def test_an_overwritten_log_stays_and_one_that_grew_replaces_itself(story, tmp_path):
    project, holding, first, second, grown = story
    assert holding(first) == [("run", 30)]
    (tmp_path / "logs/run/results.json").write_text(json.dumps(grown * 3)[:-5])  # It is being written.
    project.pull()
    assert holding(second) == [("run", 10), ("run~1", 30)]
    assert holding(grown) == [("run", 55), ("run~1", 30)]
    project.set(
        recordings={"logs": {"path": "../logs", "mapping": "../logs.sql", "match": "run/*.json", "exclude": ["run~1"]}}
    )
    assert holding(grown) == [("run", 55)]


def test_two_evaluations_under_one_scorecards_name_stay_two(story, tmp_path):
    _, holding, first, second, _ = story
    write_json(tmp_path / "logs/run/other.json", [row | {"scorecard": "other"} for row in first])
    holding([row | {"scorecard": "night"} for row in first])
    assert holding([row | {"scorecard": "night"} for row in second]) == [("night", 10), ("night~1", 30), ("other", 30)]


def test_a_forgotten_log_stays_forgotten_as_it_grows_and_another_evaluation_does_not(story):
    project, holding, other, begun, grown = story
    holding(begun)
    with mock.patch("arcledger.cli.projects.dvc"):  # `test_privacy` runs DVC.
        cli("forget", "run/results.json", "--yes", cwd=project.root)
    assert holding(grown) == []
    assert holding(other) == [("run", 30)]


def test_init_wants_a_mapping_and_its_pattern_together(tmp_path):
    assert "go together" in cli("init", tmp_path, "--match", "*.json", status=2).stderr
    assert "cannot be read" in cli("init", tmp_path, "--match", "*.json", "--mapping", "no.sql", status=2).stderr
