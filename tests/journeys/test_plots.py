"""The trend, as `dvc plots` draws it."""

import json
import re
from datetime import datetime

import pytest

from projects import QuickProject
from support import GAMES, OLD, Project, cli, record, run, winning


@pytest.mark.parametrize("folder", [".", "evals"])
def test_dvc_plots_draws_scores_by_date_with_a_panel_for_each_set_of_games(tmp_path, folder):
    run("git", "init", tmp_path)
    repository = Project(tmp_path)
    repository.run("dvc", "init")
    record(tmp_path / "new", winning(1), frames=False)
    record(tmp_path / "old", winning(2, OLD), game_id=OLD, frames=False)
    cli("init", folder, "--recordings", "new", "--recordings", "old", "--environments", GAMES, cwd=tmp_path)
    QuickProject(tmp_path / folder).build()
    cli("stage", "report", cwd=tmp_path / folder)

    ((plot,),) = json.loads(repository.run("dvc", "plots", "show", "--json").stdout)["data"].values()
    chart = plot["content"]
    points, axes = chart["data"]["values"], chart["spec"]["encoding"]
    assert set(re.findall(r'"field": "([^"]+)"', json.dumps(chart))) <= points[0].keys()
    assert axes["x"]["type"] == "temporal"
    assert all(datetime.fromisoformat(point[axes["x"]["field"]]) for point in points)
    assert {point["agent"]: float(point[axes["y"]["field"]]) for point in points} == {"new": 10, "old": 30}
    assert len({point[chart["facet"]["row"]["field"]] for point in points}) == 2
