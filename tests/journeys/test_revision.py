"""A game revision, and sharing the history with a teammate."""

import shutil

import pytest

from arcledger.analysis.changes.finding import PARTS
from projects import QuickProject
from scripted import A, B, Play, Result, write_games
from support import cli, cli_rows, record, run, winning, write_lines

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


@pytest.mark.parametrize("baselines", ["latest", "local"])
def test_the_april_revision(shared, tmp_path, new_project, baselines):
    games, plays, is_local = tmp_path / "games", tmp_path / "plays", baselines == "local"
    shutil.copytree(shared / "environments/2026-03", games, copy_function=shutil.copyfile)
    run("chmod", "-R", "u+w", games)
    write_lines(plays / "card/ls20.jsonl", scripted_run(LS20, [20, 100, 50, 92, 54, 108, 300]))
    write_lines(plays / "card/ar25.jsonl", scripted_run("ar25-e3c63847", [20] * 8, "other"))
    project = new_project(plays, environments=games, score={"baselines": baselines, "rules": "2026-03"})
    project.repro()
    march_commit, march_tables = project.commit(), project.digests()
    assert "Nothing moved" in cli("changes", cwd=project.root).stderr

    def separately(release, rules):
        options = ("--environments", shared / "environments" / release, "--baselines", "local", "--rules", rules)
        older = ("--environments", shared / "environments/2026-03/ar25")
        return cli_rows("score", plays, *older, *options, "--by", "agent")[0]["mean_score"]

    march, rebased, april = (
        separately("2026-03", "2026-03"),
        separately("2026-04", "2026-03"),
        separately("2026-04", "2026-04"),
    )
    shutil.copytree(shared / "environments/2026-04", games, copy_function=shutil.copyfile, dirs_exist_ok=True)
    project.set(score={"rules": "2026-04"})
    built = project.repro()
    assert "moved 15 games to a new version and changed 10 baselines under the same hash" in built
    assert "have changed the scores of 1 agent since they were played" in built
    said = " ".join(cli("changes", cwd=project.root).stdout.split())
    assert said.startswith("1 agent moved. agent before after difference")
    assert "Play 1 game again" in said
    assert "Nobody played 23 other new or revised games" in said
    assert ("catalogue already had that revision" in said) is not is_local
    assert cli("changes", "--format", "markdown", cwd=project.root).stdout.startswith(
        "### Scores since HEAD\n\n1 agent"
    )
    project.commit()

    def rows(change, *arguments):
        return [row for row in cli_rows("changes", *arguments, cwd=project.root) if row["change"] == change]

    for arguments, start in (((march_commit,), march if is_local else rebased), (("--as-played",), march)):
        (moved,) = rows("agent score", *arguments)
        assert (moved["old_score"], moved["new_score"]) == pytest.approx((start, april))
        assert [moved[part] for part in PARTS] == pytest.approx([rebased - start, april - rebased, 0, 0], abs=1e-8)
    assert len({round(each, 3) for each in (march, rebased, april)}) == 3
    assert len(rows("new version", march_commit)) == 15
    same_hash = [row["subject"][:4] for row in rows("baseline", march_commit) if row["cause"] == "same version hash"]
    assert same_hash == ["bp35", "cd82", "ft09", "g50t", "lf52", "lp85", "ls20", "sb26", "tr87", "wa30"]
    assert [row["subject"] for row in rows("superseded", march_commit)] == ["card/ar25.jsonl"]
    assert [row["new"] for row in rows("play again", "--as-played")] == ["ar25-0c556536"]
    assert "not available" in cli("changes", "no-such-commit", cwd=project.root, status=2).stderr

    overall = cli_rows("compare", f"plays@{march_commit}", "plays", cwd=project.root)[0]
    assert (overall["a"], overall["b"]) == pytest.approx((april, april))
    what_if = cli_rows("score", "--by", "agent", "--baselines", "2026-03", "--rules", "2026-03", cwd=project.root)
    assert what_if[0]["mean_score"] == pytest.approx(march)
    assert project.run("git", "status", "--porcelain").stdout == ""

    assert project.digests() != march_tables
    project.run("git", "checkout", march_commit)
    project.run("dvc", "checkout")
    assert project.digests() == march_tables


def publish(games, first_level, month=None, game_id=A):
    date = {"date_downloaded": f"2026-{month:02}-01T00:00:00Z"} if month else {}
    metadata = {"game_id": game_id, "baseline_actions": [first_level, 4, 4, 4], **date}
    return write_lines(games.joinpath(*game_id.split("-"), "metadata.json"), [metadata])


def clone_of(owner, folder):
    owner.run("dvc", "remote", "add", "--force", "--default", "shared", owner.root.parent / "remote")
    owner.commit()
    owner.run("dvc", "push")
    run("git", "clone", owner.root, folder)
    (clone := QuickProject(folder)).run("dvc", "pull")
    return clone


def test_a_teammates_older_download_is_stale(tmp_path, new_project):
    Play(1).save(tmp_path / "plays")
    publish(tmp_path / "games", 2, month=9)
    owner = new_project(tmp_path / "plays", environments=tmp_path / "games")
    owner.set(environments=["../games"])
    owner.repro()
    publish(tmp_path / "other/games", 4, month=6)
    teammate = clone_of(owner, tmp_path / "other/project")
    teammate.repro()
    assert teammate.rows("SELECT mean_score FROM agent_scores") == [(2.5,)]
    assert teammate.rows("SELECT code FROM findings") == [("baseline-stale",)]


def test_a_baseline_that_goes_back_in_git_does_so_in_every_clone(tmp_path, new_project):
    Play(1).save(tmp_path / "plays")
    owner = new_project(tmp_path / "plays", environments=None)
    owner.set(environments=["games"])
    for first_level in (4, 2):
        publish(owner.root / "games", first_level, month=6)
        owner.repro()
        owner.commit()
    publish(owner.root / "games", 4, month=6)
    for clone in (clone_of(owner, tmp_path / "clone"), owner):
        clone.repro()
        assert clone.rows("SELECT mean_score FROM agent_scores") == [(10,)]
        changes = clone.rows(
            "SELECT old_actions, new_actions FROM baseline_changes WHERE game = 'aa01' ORDER BY change"
        )
        assert changes == [(4, 2), (2, 4)]


def test_a_game_counts_by_the_version_that_was_first_played_last_and_is_a_range_without_its_metadata(tmp_path):
    games = write_games(tmp_path / "games", ("mine-v9", "mine-v10", B))
    for play in (Play(4, B), Play(4, "mine-v9"), Play(1, "mine-v10")):
        play.save(tmp_path / "plays" / play.guid)
    assert Result(tmp_path / "plays", games=games).ranges == [(55, 55)]
    (latest := Play(2, "mine-v11")).save(tmp_path / "plays" / latest.guid)
    assert Result(tmp_path / "plays", games=games).ranges == [(50, 65)]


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
