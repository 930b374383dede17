"""`arcledger.evaluation` on the real toolkit, and a new team's first hour with it."""

import json
import shutil
import signal
import subprocess
import sys

import pytest
from arc_agi import Arcade, OperationMode
from arc_agi.server import create_app
from arcengine import GameAction
from werkzeug.serving import make_server

import arcledger
from make_demo import open_arcade
from projects import QuickProject, copy_of_game, revise
from standin import serving
from support import DEMO, GAMES, NEW, Project, cli, cli_rows, edited_json, fetch, load, run, winning

KEY = "0b5e55ed-4000-8000-9000-123456789012"
STUCK = """
import sys, time, arcledger
from arc_agi import Arcade, OperationMode
from arcengine import GameAction

arcade = Arcade(operation_mode=OperationMode.OFFLINE, environments_dir="environment_files")
with arcledger.evaluation(arcade, agent="walker", settings={"bumps": int(sys.argv[1])}) as card_id:
    arcade.make("gt01-c0ffee02", scorecard_id=card_id, save_recording=True).step(GameAction.ACTION1)
    print("Waiting", flush=True)
    time.sleep(600)
"""


SHARD = """
import sys, time, arcledger
from arc_agi import Arcade, OperationMode
from arcengine import GameAction as Do
agent, game, mode = sys.argv[1:]
arcade = Arcade(operation_mode=OperationMode.OFFLINE, environments_dir="environment_files")
with arcledger.evaluation(arcade, agent=agent, settings={"games": [game]}, resume=mode == "resume") as card_id:
    played = arcade.make(game, scorecard_id=card_id, save_recording=True)
    for action in [Do.ACTION4] * 3 + [Do.ACTION2] * 2 + [Do.ACTION4] * 2:
        played.step(action)
        if mode == "hang":
            print("Waiting", flush=True)
            time.sleep(600)
"""
FORKED = """
import multiprocessing, arcledger
from arc_agi import Arcade, OperationMode
from arcengine import GameAction
def play(card_id):
    arcade.make("gt01-c0ffee02", scorecard_id=card_id, save_recording=True).step(GameAction.ACTION1)
arcade = Arcade(operation_mode=OperationMode.OFFLINE, environments_dir="environment_files")
with arcledger.evaluation(arcade, agent="parent") as card_id:
    child = multiprocessing.get_context("fork").Process(target=play, args=[card_id])
    child.start()
    child.join()
with arcledger.evaluation(arcade, agent="idler"):
    pass
"""
CODE = """
import json, subprocess, sys
from arcledger.project.agent_code import running_code
first = running_code([], [])
subprocess.run(sys.argv[1:] or [sys.executable, "-c", ""], check=True, capture_output=True)
print(json.dumps([first, running_code([], [])]))
"""


@pytest.fixture(autouse=True)
def as_in_a_notebook(monkeypatch):
    monkeypatch.setattr(sys, "ps1", ">>> ", raising=False)


def play(arcade, levels=1, **about):
    with arcledger.evaluation(arcade, **{"agent": "ann"} | about) as card_id:
        game = arcade.make(NEW, scorecard_id=card_id, save_recording=True)
        for action, data in winning(levels):
            game.step(GameAction.from_id(action), data)
    return card_id


def test_it_imports_neither_the_toolkit_nor_anything_slow():
    loaded = run(
        sys.executable, "-c", "import sys, arcledger; arcledger.evaluation; print(*sys.modules)"
    ).stdout.split()
    assert not {"arc_agi", "arcengine", "duckdb", "dvc", "numpy", "pandas", "pandera", "polars", "prefect"} & set(
        loaded
    )


def test_against_the_toolkits_own_server_the_card_has_the_facts_and_no_key(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app, _ = create_app(open_arcade(GAMES, tmp_path / "served"))
    with serving(make_server("127.0.0.1", 0, app, threaded=True)) as url:
        arcade = Arcade(KEY, url, OperationMode.ONLINE, environments_dir=str(GAMES), recordings_dir="plays")
        card_id = play(arcade, 2, settings={"model": "m-1", "api_key": "hush", "note": f"with {KEY}", "rate": 0.2})
    text = "".join(file.read_text() for file in (tmp_path / "plays" / card_id).glob("*.json"))
    assert (KEY in text, "hush" in text) == (False, False)
    tables = load(tmp_path / "plays")
    (card,) = fetch(tables, "FROM scorecard_scores")
    names = "scorecard_id", "agent", "model", "score", "is_finished", "commit", "is_dirty"
    assert [card[name] for name in names] == [card_id, "ann", "m-1", 30, True, None, None]
    assert json.loads(card["config"])["opaque"]["rate"] == 0.2
    assert tables.execute("SELECT is_match FROM reconciliation").fetchall() == [(True,)]


def test_an_error_passes_through_and_leaves_a_card(tmp_path):
    arcade = open_arcade(GAMES, tmp_path)
    with pytest.raises(ZeroDivisionError), arcledger.evaluation(arcade, agent="ann") as card_id:
        arcade.make(NEW, scorecard_id=card_id, save_recording=True).step(GameAction.ACTION1)
        print(1 / 0)
    assert json.loads((tmp_path / card_id / "scorecard.json").read_text())["is_finished"] is False
    for wrong, words in (({"code": "nowhere"}, "does not exist"), ({"settings": {"a": object()}}, "holds a object")):
        with pytest.raises(arcledger.UsageError, match=words):
            play(arcade, **wrong)


def test_a_slip_is_named_a_long_setting_is_shortened_and_a_setting_is_matched_whole(tmp_path, capsys):
    arcade = open_arcade(GAMES, tmp_path)
    with arcledger.evaluation(arcade, agent="ann"):
        arcade.make(NEW)
    assert "Give `scorecard_id=`" in capsys.readouterr().err
    for rate in (0, 12):
        play(arcade, settings={"rate": rate, "prompt": f"Play well. {'Really. ' * 900}{rate}"})
    names = [row["agent"] for row in fetch(load(tmp_path), "FROM agent_scores")]
    assert len(names) == 2 and max(map(len, names)) < 60
    assert "names no agent" in cli("explain", "rate=1", tmp_path, "--environments", GAMES, status=2).stderr


def test_the_commit_follows_the_agents_code(tmp_path, monkeypatch):
    def code(**about):
        card = json.loads((root / "recordings" / play(arcade, **about) / "scorecard.json").read_text())
        return card["commit"], card["is_dirty"], card["changes_hash"]

    run("git", "init", root := tmp_path / "lab")
    monkeypatch.chdir(root)
    (root / "agent").mkdir()
    (root / "agent/main.py").write_text("speed = 1")
    repository, arcade = (
        Project(root),
        open_arcade(copy_of_game(root / "environment_files").parents[1], root / "recordings"),
    )
    assert code()[:2] == (None, True)
    shutil.rmtree(root / "recordings")
    first = repository.commit()
    cli("init", ".", cwd=root)
    revise(root / "environment_files", NEW, 5)
    (root / "metrics.json").write_text("{}")
    assert code() == (first, False, None)
    repository.commit()
    (root / "notes.txt").write_text("Try more.")
    assert code() == (first, False, None)
    second = repository.commit()
    assert (code()[0], code(code="agent/")[0]) == (second, first)
    edits = []
    for name in ("agent/main.py", "agent/new.py"):
        (root / name).write_text("speed = 2")
        edits.append(code())
    assert [edit[:2] for edit in edits] == [(second, True)] * 2 and edits[0] != edits[1] == code()


def test_a_script_keeps_its_first_code_and_other_code_is_never_credited_to_a_commit(tmp_path):
    def code(script, *then, **options):
        return json.loads(run(sys.executable, script, *then, cwd=root, **options).stdout)

    root, inner = tmp_path / "lab", tmp_path / "inner"
    for folder in (root, inner):
        run("git", "init", folder)
        (folder / "main.py").write_text(CODE)
        Project(folder).commit()
    run("git", "-c", "protocol.file.allow=always", "submodule", "add", inner, cwd=root)
    commit = Project(root).commit()
    (root / "notes.txt").write_text("Later")
    run("git", "add", "--all", cwd=root)
    first, second = code("main.py", "git", "commit", "--message", "Meanwhile")
    assert first == second and first[:2] == [commit, True]

    edits = []
    for speed in (1, 2):
        (root / "inner/main.py").write_text(f"speed = {speed}")
        edits.append(code("main.py")[0])
    assert edits[0][:2] == edits[1][:2] and edits[0][2] != edits[1][2]

    copy = shutil.copytree(root, tmp_path / "copy", ignore=shutil.ignore_patterns(".git"))
    copied, without_git = code(copy / "main.py")[0], code("main.py", env={"PATH": ""})[0]
    assert copied == without_git and copied[:2] == [None, None]
    (copy / "inner/main.py").write_text("speed = 3")
    assert code(copy / "main.py")[0][2] != copied[2]


def test_a_competition_server_takes_any_settings_and_one_block(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app, _ = create_app(open_arcade(GAMES, tmp_path / "served"), competition_mode=True)
    settings = {"prompt": "Think. " * 3000, "limit": float("inf")}
    with serving(make_server("127.0.0.1", 0, app, threaded=True)) as url:
        arcade = Arcade(KEY, url, OperationMode.COMPETITION, environments_dir=str(GAMES), recordings_dir="plays")
        with arcledger.evaluation(arcade, agent="ann", settings=settings) as card_id:
            game = arcade.make(NEW, scorecard_id=card_id, save_recording=True)
            for action, data in [(0, {}), (0, {}), *winning(1)]:
                game.step(GameAction.from_id(action), data)
            with pytest.raises(arcledger.UsageError, match="allows one scorecard"):
                play(arcade)
    query = f"SELECT actions, score FROM runs WHERE game_id = '{NEW}'"
    official = load(tmp_path / "plays").execute(query).fetchall()
    (tmp_path / "plays" / card_id / "scorecard.json").unlink()
    tables = load(tmp_path / "plays")
    assert tables.execute(query).fetchall() == official == [(9, 10)]
    config = json.loads(fetch(tables, "FROM scorecard_scores")[0]["config"])
    assert config["opaque"] == settings | {"limit": "Infinity"}


@pytest.mark.parametrize(
    "wrong", [{"tags": "one"}, {"tags": [1]}, {"code": 3}, {"note": 1}, {"resume": "yes"}, {"settings": {(1,): 2}}]
)
def test_a_wrong_argument_is_named(tmp_path, wrong):
    with pytest.raises(arcledger.UsageError, match=f"`{next(iter(wrong))}`"):
        play(open_arcade(GAMES, tmp_path), **wrong)


def test_a_play_in_a_child_process_is_a_play(tmp_path):
    copy_of_game(tmp_path / "environment_files")
    said = run(sys.executable, "-c", FORKED, cwd=tmp_path).stderr
    assert ("parent played no game" in said, "idler played no game" in said) == (False, True)
    assert fetch(load(tmp_path / "recordings"), "SELECT agent, actions FROM runs") == [
        {"agent": "parent", "actions": 1}
    ]


def test_a_pass_in_two_processes_of_which_one_is_killed_and_resumed(tmp_path):
    first = copy_of_game(tmp_path / "environment_files")
    second = shutil.copytree(first, tmp_path / "environment_files/gt02/c0ffee02")
    with edited_json(second / "metadata.json") as metadata:
        metadata |= {"game_id": "gt02-c0ffee02", "class_name": "Gt01"}
    (tmp_path / "shard.py").write_text(SHARD)

    def start(*arguments):
        return subprocess.Popen([sys.executable, "shard.py", *arguments], cwd=tmp_path, stdout=subprocess.PIPE)

    def gate(status):
        return cli("compare", "old", "new", "recordings", "--max-drop", "0", cwd=tmp_path, status=status).stderr

    shards = [start("old", NEW, "play"), start("old", "gt02-c0ffee02", "play"), start("new", NEW, "play")]
    with start("new", "gt02-c0ffee02", "hang") as killed:
        assert any(b"Waiting" in line for line in killed.stdout)
        killed.kill()
    assert [shard.communicate() and shard.returncode for shard in shards] == [0, 0, 0]
    assert "Missing from B: gt02-c0ffee02" in gate(1)
    start("new", "gt02-c0ffee02", "resume").communicate()
    assert "A is old (1 pass) and B is new (1 pass)" in gate(0)

    project = QuickProject.make(
        tmp_path / "p", environments=["../environment_files"], recordings={"r": {"path": "../recordings"}}
    )
    project.build()
    metrics = json.loads((project.root / "metrics.json").read_text())
    assert [metrics[by]["new"]["passes"] for by in ("by_agent", "by_family")] == [1, 1]
    assert metrics["by_agent"]["new"]["replaced_plays"] == 1
    assert [(row["passes"], row["mean_score"]) for row in cli_rows("rank", cwd=project.root)] == [(1, 10)] * 2
    cli("stage", "report", cwd=project.root)
    assert "in one pass" in next((project.root / "data/report").rglob("agents/new*.html")).read_text()


def test_a_first_hour(tmp_path):
    def headline():
        project.repro()
        return json.loads((root / "metrics.json").read_text())["by_family"]

    run("git", "init", root := tmp_path / "lab")
    copy_of_game(root / "environment_files")
    shutil.copy(DEMO / "agent.py", root)
    (root / "stuck.py").write_text(STUCK)
    cli("init", ".", cwd=root)
    project = QuickProject(root)
    project.commit()
    for bumps in (9, 0):
        project.run(sys.executable, "agent.py", bumps)
        before = headline()
        project.commit()
    rows = cli_rows("rank", "--against", "bumps=9", cwd=root)
    assert [(row["agent"], row["verdict"]) for row in rows] == [
        ("walker (bumps=0)", "better"),
        ("walker (bumps=9)", "reference"),
    ]
    with arcledger.connect(root) as tables:
        assert arcledger.rank(tables, against="bumps=9").rows == rows
        assert arcledger.compare(tables, "bumps=9", "bumps=0").rows == cli_rows(
            "compare", "bumps=9", "bumps=0", cwd=root
        )

    for bumps in ("0", "5"):  # The same agent again, and a new one.
        with subprocess.Popen(
            [sys.executable, "stuck.py", bumps], cwd=root, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as agent:
            assert any(b"Waiting" in line for line in agent.stdout)
            assert headline() == before
            agent.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in agent.communicate()[1]
    assert headline() == before
    unfinished = "SELECT count(*) FROM scorecard_scores JOIN cards USING (scorecard_id) WHERE NOT is_finished"
    assert project.rows(f"{unfinished} AND kind = 'scorecard'") == [(2,)]
    assert cli("score", "--by", "agent", cwd=root).stdout.count("unfinished, 1 interrupted play") == 2
    project.commit()

    revise(root / "environment_files", NEW, 5)
    headline()
    assert [row["code"] for row in cli_rows("check", cwd=root)] == ["play-interrupted"] * 2
    moved = {row["agent"]: row for row in cli_rows("changes", cwd=root) if row["change"] == "agent score"}
    assert moved["walker (bumps=9)"]["old_score"] == pytest.approx(rows[1]["mean_score"])
    assert moved["walker (bumps=9)"]["old_score"] > moved["walker (bumps=9)"]["new_score"]
    note = " ".join(cli("changes", cwd=root).stdout.split())
    assert "has a new baseline under the same version: level 1 9→5." in note

    lines = cli("explain", "bumps=9", cwd=root).stdout.splitlines()
    place = next(number for number, line in enumerate(lines) if ".jsonl:" in line)
    path, run_id = lines[place].split()[0], lines[place + 1].split()[1]
    shutil.rmtree(root / "recordings")  # The store is enough.
    for name, output in ((path, "a.png"), (path, "a.gif"), (run_id, "b.png")):
        cli("render", name, "--output", output, cwd=root)
    assert [row["status"] for row in cli_rows("replay", path, cwd=root) + cli_rows("replay", run_id, cwd=root)] == [
        "verified"
    ] * 2
    assert "the same" in cli("diff", path, run_id, cwd=root).stderr
