"""A game revision, and sharing the history with a teammate."""

import json
import shutil

import pytest

from projects import QuickProject
from support import cli, record, run, winning, write_lines

LS20, APRIL = "ls20-9607627b", [22, 123, 73, 84, 96, 192, 186]


def scripted_run(game_id, level_actions, guid="scripted"):
    def line(action, levels):
        state = "WIN" if levels == len(level_actions) else "NOT_FINISHED"
        data = {"game_id": game_id, "guid": guid, "state": state, "full_reset": action == "RESET"}
        data |= {"levels_completed": levels, "win_levels": len(level_actions), "action_input": {"id": action}}
        return {"timestamp": "2026-04-01T00:00:00Z", "data": data}

    steps = [
        line("ACTION1", level + (n == count)) for level, count in enumerate(level_actions) for n in range(1, count + 1)
    ]
    return [line("RESET", 0), *steps]


def test_the_april_revision(shared, tmp_path, new_project):
    games = tmp_path / "games"
    shutil.copytree(shared / "environments/2026-03", games, copy_function=shutil.copyfile)
    run("chmod", "-R", "u+w", games)
    write_lines(tmp_path / "plays/card/ls20.jsonl", scripted_run(LS20, APRIL))
    write_lines(tmp_path / "plays/other/cd.jsonl", scripted_run("ar25-e3c63847", [9] * 8))
    project = new_project(tmp_path / "plays", environments=games, score={"baselines": "local"})
    project.repro()
    march_commit, march_tables = project.commit(), project.digests()
    assert "Nothing moved" in project.run("arcledger", "changes").stderr

    shutil.copytree(shared / "environments/2026-04", games, copy_function=shutil.copyfile, dirs_exist_ok=True)
    headline = "moved 15 games to a new version and changed 10 baselines under the same hash"
    assert headline in project.repro()
    said = cli("changes", cwd=project.root)
    assert headline in " ".join(said.stderr.split())
    assert said.stdout.split()[:5] == ["agent", "before", "after", "difference", "cause"]
    assert max(map(len, said.output.splitlines())) <= 100
    project.commit()
    changes = json.loads(project.run("arcledger", "changes", march_commit, "--format", "json").stdout)

    def rows(change):
        return [row for row in changes if row["change"] == change]

    assert len(rows("new version")) == 15
    same_hash = [row["subject"][:4] for row in rows("baseline") if row["cause"] == "same version hash"]
    assert same_hash == ["bp35", "cd82", "ft09", "g50t", "lf52", "lp85", "ls20", "sb26", "tr87", "wa30"]
    assert [row["subject"] for row in rows("superseded")] == ["other/cd.jsonl"]
    ((move,), (total,)) = rows("game score"), rows("scorecard score")
    assert (move["old_score"], move["new_score"]) == (pytest.approx(50.899, abs=1e-3), pytest.approx(100))
    assert (move["game_id"], move["cause"], total["cause"]) == (LS20, "baseline", "baseline")
    assert "not available" in project.run("arcledger", "changes", "no-such-commit", status=2).stderr

    assert project.digests() != march_tables
    project.run("git", "checkout", march_commit)
    project.run("dvc", "checkout")
    assert project.digests() == march_tables


def test_a_teammate_without_the_sources(tmp_path, new_project):
    record(tmp_path / "plays", winning(2))
    owner = new_project(tmp_path / "plays")
    owner.run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    owner.repro()
    owner.commit()
    run("git", "clone", owner.root, tmp_path / "clone")
    teammate = QuickProject(tmp_path / "clone")

    def assert_is_told_to_pull():
        lock = (teammate.root / "dvc.lock").read_text()
        refused = teammate.run("dvc", "repro", status=None)
        assert refused.returncode
        assert "Run `dvc pull` first" in refused.output
        assert (teammate.root / "dvc.lock").read_text() == lock

    assert_is_told_to_pull()
    owner.run("dvc", "push")
    teammate.run("dvc", "pull")

    record(tmp_path / "plays", winning(3))
    owner.repro()
    owner.commit()
    owner.run("dvc", "push")
    shutil.rmtree(tmp_path / "plays")
    teammate.run("git", "pull")
    assert_is_told_to_pull()  # This time the store is there, but behind.
    teammate.run("dvc", "pull")
    for built in ("data/tables", "data/validated"):
        shutil.rmtree(teammate.root / built)
    assert "Read 2 recordings" in teammate.repro("--force")
    assert teammate.digests("tables", "raw") == owner.digests("tables", "raw")


def test_a_revision_of_a_public_baseline_that_the_ledger_saw_is_no_fault(tmp_path):
    def publish(first_level):
        metadata = {"game_id": LS20, "baseline_actions": [first_level, *APRIL[1:]]}
        write_lines(tmp_path / "games/ls20/9607627b/metadata.json", [metadata])

    publish(APRIL[0])
    write_lines(tmp_path / "plays/ls20.jsonl", scripted_run(LS20, APRIL))
    run = {"guid": "scripted", "levels_completed": 7, "actions": sum(APRIL), "level_actions": APRIL, "score": 100}
    card = {"card_id": "a", "environments": [{"id": LS20, "runs": [run | {"level_baseline_actions": APRIL}]}]}
    write_lines(tmp_path / "plays/scorecard.json", [card])
    parameters = {"environments": ["../games"], "recordings": {"plays": {"path": "../plays"}}}
    project = QuickProject.make(tmp_path / "p", **parameters)
    project.build()
    publish(11)
    project.build()
    assert project.rows("SELECT code FROM findings") == []
    assert project.rows("SELECT cause, recounted_score < 100 FROM reconciliation") == [("other baseline", True)]
    unseen = QuickProject.make(tmp_path / "unseen", **parameters)
    unseen.build()
    assert unseen.rows("SELECT code FROM findings") == [("baseline-conflict",)]
