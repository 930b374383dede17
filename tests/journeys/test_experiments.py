"""A research team's ledger, in their agent's repository."""

import csv
import io
import json
import sys

from projects import QuickProject
from scripted import write_games
from support import ROOT, cli, cli_rows, run, wait_for

# A scripted agent. `LEVELS` is its code, and `boost` its setting.
AGENT = """
import random, subprocess, sys, uuid
from datetime import UTC, datetime
from pathlib import Path
from scripted import Play, card_of, write_json

LEVELS = {levels}
boost, commit = int(sys.argv[1]), subprocess.check_output(["git", "log", "-1", "--format=%H", "agent.py"], text=True)
plays = [Play(n + boost, game, guid=str(uuid.uuid4()), route=random.randrange(9999)) for game, n in LEVELS.items()]
opaque = {{"commit": commit.strip(), "boost": boost}}
card = card_of(plays, card_id=str(uuid.uuid4()), opaque=opaque, open_at=datetime.now(UTC).isoformat())
for play in plays:
    play.save(Path("recordings", card["card_id"]))
write_json(Path("recordings", card["card_id"], "scorecard.json"), card)
"""
EVALUATE = f"""stages:
  evaluate:
    cmd: {sys.executable} agent.py ${{boost}}
    deps: [agent.py]
    outs: [recordings]
"""
GAP = """SELECT agent, max(mean_score) FILTER (split = 'tuned') - max(mean_score) FILTER (split = 'held_out') AS gap
FROM ref('split_scores') GROUP BY agent"""
OVERFITS = """SELECT scorecard_id, 'it overfits' AS message
FROM ref('scorecard_scores') JOIN ref('gaps') USING (agent) WHERE gap > 50"""


def test_three_commits_and_a_sweep(tmp_path, monkeypatch):
    run("git", "init", root := tmp_path / "agent")
    monkeypatch.setenv("PYTHONPATH", f"{ROOT / 'tests'}:{ROOT / 'data/demo'}:{':'.join(sys.path)}")
    team = QuickProject(root)
    write_games(root / "environment_files")
    cli("init", ".", cwd=root)
    for name, text in {"sql/tables/gaps.sql": GAP, "sql/checks/overfits.sql": OVERFITS}.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(text)
    team.set(
        splits={"tuned": ["aa01"], "held_out": ["bb01-v1"]}, extend={"tables": "sql/tables", "checks": "sql/checks"}
    )

    def metrics():
        return json.loads((root / "metrics.json").read_text())

    commits = []
    for tuned, held_out in (1, 1), (2, 2), (4, 1):
        (root / "agent.py").write_text(AGENT.format(levels={"aa01-v1": tuned, "bb01-v1": held_out}))
        commits.append(team.commit()[:7])
        team.run(sys.executable, "agent.py", 0)
        said = team.repro()
    assert "1 agent was added, and 2 others did not move. 1 scorecard was added." in said
    assert "Next (" not in said
    splits = {"tuned": 100, "held_out": 10}
    newest = {"commit": commits[2], "mean_score": 55, "score_ceiling": 55, "games": 2, "passes": 1, "splits": splits}
    assert metrics()["by_family"] == {"recordings": newest}
    assert "by_family.recordings.mean_score" in team.run("dvc", "metrics", "diff").stdout

    gate = "compare", commits[1], commits[2], "--max-drop", 5
    cli(*gate, cwd=root)
    assert "B lost 20.00 points" in cli(*gate, "--games", "held_out", cwd=root, status=1).stderr
    assert team.rows("SELECT gap FROM gaps ORDER BY gap") == [(0,), (0,), (90,)]
    assert [row["code"] for row in cli_rows("sql", "FROM findings", cwd=root)] == ["overfits"]
    assert "held_out" in (root / "data/report/index.html").read_text()
    page = next((root / "data/report/agents").glob("*")).read_text().partition('id="family"')[2]
    assert sorted(commits, key=page.index) == commits
    cli("verify", cwd=root)
    team.set(validate={"strict": True})
    assert "overfits (warning)" in team.repro(status=255)

    team.run("git", "checkout", commits[1], "agent.py")
    team.set(validate={"strict": False}, boost=0)
    team.commit()
    stages = (
        (root / "dvc.yaml")
        .read_text()
        .replace("always_changed: true\n", "always_changed: true\n    deps: [recordings]\n")
    )
    (root / "dvc.yaml").write_text(stages.replace("stages:\n", EVALUATE))
    team.repro()
    team.commit()
    team.dvc("exp", "run", "--name", "temporary", "--temp", "-S", "boost=2")
    team.run("dvc", "exp", "run", "--name", "queued", "--queue", "-S", "boost=-1")
    team.run("dvc", "queue", "start")
    team.dvc("exp", "run", "--name", "here", "-S", "boost=1")
    wait_for(lambda: "Success" in team.run("dvc", "queue", "status").stdout, every=2)
    rows = list(csv.DictReader(io.StringIO(team.run("dvc", "exp", "show", "--csv").stdout)))
    scores = {row["Experiment"] or row["typ"]: float(row["by_family.recordings.mean_score"]) for row in rows[1:]}
    assert scores == {"baseline": 30, "temporary": 100, "queued": 10, "here": 60}
    assert sum(name.startswith("by_family") for name in rows[0]) <= 7
