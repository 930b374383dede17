"""Playing the demo game through the real toolkit, and running the product as a user does."""

import atexit
import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import time
import weakref
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from unittest import mock

import duckdb
import pytest
import yaml
from arcengine import GameAction

import arcledger
from arcledger.cli import run_command
from arcledger.cli.options import Reading
from arcledger.runtime.advising import is_of_a_project
from arcledger.runtime.database import fetch, rows_in
from arcledger.tables.graph import MACROS
from arcledger.tables.publish import write_tables
from arcledger_schemas.tables import TABLES
from make_demo import NEW, OLD, open_arcade, shortest_way
from warm_dvc import warm_dvc

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"
DEMO = ROOT / "data" / "demo"
GAMES = DEMO / "environment_files"

RESET, UP, UNDO = (0, {}), (1, {}), (7, {})
INTO_LAVA = [(4, {})] * 3 + [(2, {})] * 2 + [(3, {})] * 2  # On level one.

__all__ = ["NEW", "OLD", "fetch"]


def winning(levels=4, game_id=NEW, start=0):
    return [action for level in range(start, levels) for action in shortest_way(game_id, level)]


def record(folder, *plays, game_id=NEW, frames=True, level_only=False, games=GAMES, reasoning=None):
    """Each play is a list of actions, or a function that plays. Returns the files and the official scorecard."""
    arcade = open_arcade(games, folder)
    card, files = arcade.open_scorecard(), []
    for play in plays:
        game = arcade.make(game_id, scorecard_id=card, save_recording=True, include_frame_data=frames)
        with mock.patch.dict(os.environ, {"ONLY_RESET_LEVELS": str(level_only).lower()}):
            for action, data in play(game) if callable(play) else play:
                game.step(GameAction.from_id(action), data, reasoning)
        files.append(game._recording_filename)
    return files, arcade.close_scorecard(card)


def random_play(chance, length=60):
    """Mixes solved levels with wandering, clicks, undo, deaths, both kinds of reset and actions after the end."""

    def play(game):
        for _ in range(chance.randint(0, length // 5)):
            level = game.observation_space.levels_completed if game.observation_space.frame else None
            choice = chance.random()
            if choice < 0.4 and level is not None and level < 4:
                if game._game._action_count:
                    yield RESET
                yield from shortest_way(game.info.game_id, game._game.level_index)
            elif choice < 0.55:
                yield from [RESET] * chance.randint(1, 2)
            elif choice < 0.65:
                yield from INTO_LAVA
            else:
                for action in chance.choices(range(1, 8), k=chance.randint(1, 9)):
                    yield action, {"x": chance.randrange(64), "y": chance.randrange(64)} if action == 6 else {}

    return play


def read_lines(file):
    return [json.loads(line) for line in Path(file).read_text().splitlines()]


def write_lines(file, lines, **style):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(line, **style) + "\n" for line in lines), "utf-8")
    return file


def rewrite(file, change):
    lines = read_lines(file)
    change(lines)
    return write_lines(file, lines)


class LazyTables:
    """As the connection of `arcledger.load`, but a table is built and checked only once a query names it."""

    def __init__(self, paths, reading):
        self._stack, self._missing = ExitStack(), set(TABLES)
        context = copy_context()  # The collector may close the block on any thread, in the middle of another test.
        weakref.finalize(self, context.run, self._stack.close)
        self._ledger, origin = context.run(self._stack.enter_context, reading.ledger(paths))
        is_of_a_project.set(context[is_of_a_project])
        self._folder, self._connection = origin.scratch / "tables", duckdb.connect().execute(MACROS)

    def _with(self, names):
        names, self._missing = sorted(self._missing & set(names)), self._missing - set(names)
        write_tables(self._ledger, self._folder, names)
        for name in names:
            self._connection.execute(f"CREATE TABLE {name} AS FROM {rows_in(self._folder / f'{name}.parquet')}")
        return self._connection

    def execute(self, query, *parameters):
        return self._with(re.findall(r"\w+", query)).execute(query, *parameters)

    def __getattr__(self, name):
        return getattr(self._with(TABLES), name)


def load(*paths, **options):
    options = {"environments": GAMES, **options}
    for name in {"environments", "humans"} & options.keys():
        given = options[name]
        options[name] = given and list(map(Path, given if isinstance(given, list | tuple) else [given]))
    return LazyTables(list(map(Path, paths)), Reading(**options))


def load_whole(*paths, **options):
    return arcledger.load(paths, **{"environments": GAMES, **options})


def column(tables, query, *parameters):
    return [row[0] for row in tables.execute(query, parameters).fetchall()]


@cache
def _folder_of_warm_dvc():
    atexit.register((stack := ExitStack()).close)
    return stack.enter_context(warm_dvc())


def with_warm_dvc(path):
    return f"{_folder_of_warm_dvc()}{os.pathsep}{path}"


def run(*command, status=0, env=None, **options):
    if command[0] == "dvc":
        env = (env or {}) | {"PATH": with_warm_dvc((env or {}).get("PATH", os.environ["PATH"]))}
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | (env or {}), timeout=600, **options
    )
    done.output = done.stdout + done.stderr
    assert status is None or done.returncode == status, done.output
    assert "Traceback" not in done.output, done.output
    return done


def wait_for(condition, seconds=240, every=0.1):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(every)
    return result


def cli(*arguments, status=0, cwd=".", **options):
    """Runs the command in this process, which spares its imports, unless it needs a process of its own."""
    if options:
        return run("arcledger", *arguments, status=status, cwd=cwd, **options)
    stdout, stderr = io.StringIO(), io.StringIO()
    with chdir(cwd), redirect_stdout(stdout), redirect_stderr(stderr), pytest.raises(SystemExit) as ending:
        run_command(list(map(str, arguments)))
    done = subprocess.CompletedProcess(arguments, ending.value.code or 0, stdout.getvalue(), stderr.getvalue())
    done.output = done.stdout + done.stderr
    assert status is None or done.returncode == status, done.output
    return done


def cli_rows(*arguments, **options):
    return json.loads(cli(*arguments, "--format", "json", **options).stdout)


@contextmanager
def edited_json(file):
    document = json.loads(file.read_text())
    yield document
    file.write_text(json.dumps(document, indent=2))


def copy_of_checkout(folder):
    """All that a clone has, including what is not committed yet."""
    names = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.splitlines()
    for name in set(names) - {"dvc.lock", "metrics.json"}:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    run("git", "init", folder)
    return folder


@dataclass
class Project:
    root: Path
    env: dict = field(default_factory=dict)

    def run(self, *command, env=None, **options):
        return run(*command, cwd=self.root, env=self.env | (env or {}), **options)

    def repro(self, *arguments, **options):
        return self.run("dvc", "repro", *arguments, **options).output

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--message", "Build")
        return self.run("git", "rev-parse", "HEAD").stdout.strip()

    def set(self, **sections):
        params = yaml.safe_load((self.root / "params.yaml").read_text())
        for name, value in sections.items():
            params[name] = params[name] | value if isinstance(value, dict) else value
        (self.root / "params.yaml").write_text(yaml.safe_dump(params))

    def rows(self, query):
        with arcledger.connect(self.root) as tables:
            return tables.execute(query).fetchall()

    def digests(self, *folders):
        files = [file for folder in folders or ["tables"] for file in (self.root / "data" / folder).rglob("*")]
        files = [file for file in files if file.is_file()]
        assert files
        return {str(file.relative_to(self.root)): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def assert_equals_card(tables, card):
    """Every run, game, tag and the total."""
    own = f"scorecard_id = '{card['card_id']}'"
    official = {}
    for game in card["environments"]:
        assert column(tables, f"SELECT score FROM game_scores WHERE {own} AND game_id = ?", game["id"]) == [
            pytest.approx(game["score"], abs=1e-9)
        ]
        for run in game["runs"]:
            official.setdefault(run["guid"], []).append(run)
    assert set(column(tables, f"SELECT guid FROM runs WHERE {own} AND is_recorded")) == set(official)
    for guid, runs in official.items():
        ours = fetch(tables, "FROM runs WHERE guid = ? ORDER BY run", guid)
        for key in ("level_actions", "actions", "resets", "levels_completed"):
            assert [run[key] for run in ours] == [run[key] for run in runs]
        assert [run["score"] for run in ours] == pytest.approx([run["score"] for run in runs], abs=1e-9)
        levels = column(tables, "SELECT score FROM level_scores WHERE recording_hash = ?", ours[0]["recording_hash"])
        assert levels == pytest.approx([score for run in runs for score in run["level_scores"]], abs=1e-9)
    tags = dict(tables.execute(f"SELECT tag, score FROM tag_scores WHERE {own}").fetchall())
    assert tags == pytest.approx({tag["id"]: tag["score"] for tag in card["tags_scores"]}, abs=1e-9)
    assert column(tables, f"SELECT score FROM scorecard_scores WHERE {own}") == [pytest.approx(card["score"], abs=1e-9)]
