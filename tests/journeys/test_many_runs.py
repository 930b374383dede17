"""The report against the tables, on several hundred runs. Nothing may count on the order in which rows come."""

import shutil
from collections import defaultdict
from dataclasses import replace
from itertools import chain, zip_longest
from random import Random

import duckdb
import pytest
from xxhash import xxh3_64_hexdigest

import arcledger
from arcledger.cli.options import Reading
from arcledger.report import packed_steps
from arcledger.tables.ledger import Ledger
from arcledger_schemas.tables import TABLES
from browsing import opened
from projects import QuickProject
from scripted import GAME_IDS, Play, card_of, write_games, write_json
from support import cli, column, fetch, write_lines
from viewers import content_of

USES_THREADS = True


def told(play, chance, has_frames):
    """Its lines, with a thought that changes every few steps."""
    lines, board = play.lines(), [[0] * 64 for _ in range(64)]
    for number, line in enumerate(lines):
        line["data"]["action_input"]["reasoning"] = {"thought": f"Plan {number // 3} of {play.route}", "cost": 0.1}
        if has_frames:
            board = [*board[1:], [chance.randrange(16)] * 64]
            line["data"]["frame"] = [board] * chance.choice([1, 1, 2])
    return lines


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Three agents' passes. Some runs are long, some have frames, and some share a file line by line."""
    folder, chance = tmp_path_factory.mktemp("many"), Random(0)
    for number in range(90):
        home = folder / "runs" / ("ada", "bob", "eve")[number % 3] / f"pass-{number}"
        plays = [Play(chance.randint(0, 4), game, pace=chance.choice([4, 5, 9, 200])) for game in GAME_IDS]
        for play in plays:
            lines = told(play, chance, has_frames=play.pace == 4 and number % 2)
            if play is plays[0] and number % 5 == 0:
                other = told(Play(2, play.game_id), chance, has_frames="frame" in lines[0]["data"])
                lines = list(filter(None, chain(*zip_longest(lines, other))))
            write_lines(home / play.name(), lines)
        if number % 4 == 0:
            write_json(home / "scorecard.json", card_of(plays))
    for number in range(8):
        Play(number % 4, pace=4 + number).save(folder / "people")
        Play(number % 4).save_with_thoughts(folder / "runs/duck/artifacts", number)
    for name in ("broken", "cut"):
        (folder / f"runs/ada/{Play(1).name()}").write_text(f"{name}\n")
    write_games(folder / "games")
    sources = {"runs": {"path": "../runs", "agent": "{folder}"}, "people": {"path": "../people", "human": True}}
    made = QuickProject.make(folder / "project", environments=["../games"], recordings=sources)
    made.build()
    made.summary = cli("stage", "report", cwd=made.root).stdout
    return made


def test_every_viewer_has_the_steps_boards_and_thoughts_of_the_tables(project):
    with arcledger.connect(project.root) as tables:
        runs, steps = fetch(tables, "FROM runs"), defaultdict(list)
        for step in fetch(tables, "FROM steps ORDER BY recording_hash, line"):
            steps[step["recording_hash"], step["run"]].append(step)
    assert len(runs) == len(list(project.root.glob("data/report/runs/*"))) == 394
    boards = 0
    for run in runs:
        shown, final, grids = content_of(
            project.root / f"data/report/runs/{run['recording_hash'][:16]}-{run['run']}.html"
        )
        own, thoughts = steps[run["recording_hash"], run["run"]], {}
        for step in shown:
            step["thought"] = thoughts.setdefault(step["thought_line"], step["thought"])
        assert shown == [{name: step[name] for name in shown[0]} for step in own]
        assert final == run["final_thought"]
        assert {line: (len(cells) // 4096, xxh3_64_hexdigest(cells[-4096:])) for line, cells in grids.items()} == {
            step["line"]: (step["grids"], step["frame_hash"]) for step in own if step["grids"]
        }
        boards += len(grids)
    assert boards > 400


def test_the_report_and_the_commands_give_the_same_from_rows_in_any_order(project, tmp_path, monkeypatch):
    other = QuickProject(shutil.copytree(project.root, tmp_path / "project", ignore=shutil.ignore_patterns("report")))
    with duckdb.connect(other.root / "data/arc.duckdb") as database:
        for table in column(database, "SHOW TABLES"):
            database.execute(f"CREATE OR REPLACE TABLE {table} AS FROM {table} AS each ORDER BY hash(each)")
    monkeypatch.setattr(packed_steps, "_BYTES_AT_ONCE", 2**20)  # So that long runs are fetched in portions.
    assert cli("stage", "report", cwd=other.root).stdout == project.summary
    assert other.digests("report") == project.digests("report")
    for command in (("explain", "ada"), ("compare", "ada", "bob"), ("compare", "eve", "duck")):
        first, second = (cli(*command, "--format", "json", cwd=each.root).output for each in (project, other))
        assert first == second


def test_the_tables_are_the_same_from_inputs_in_any_order(project, tmp_path):
    home = project.root.parent
    with Reading([home / "games"], humans=[home / "people"]).ledger([home / "runs"]) as (ledger, origin):
        handed = {name: rows.sample(fraction=1, shuffle=True, seed=0) for name, rows in ledger.validated.tables.items()}
        with Ledger(
            replace(ledger.validated, tables=handed, lines=ledger.validated.lines[::-1]), origin.params, tmp_path
        ) as other:
            for table in TABLES.keys() - {"steps"}:
                assert other.rows(table) == ledger.rows(table), table


def test_the_frontier_is_that_of_the_runs_and_its_map_is_the_table(project, browser):
    with arcledger.connect(project.root) as tables:
        runs = fetch(tables, "FROM runs WHERE NOT is_human AND actions > 0")
        levels = fetch(tables, "FROM level_frontier ORDER BY game_id, level")
        stalled = "SELECT sum(points_lost) FROM level_scores WHERE NOT is_human AND game_id = ? AND loss <> 'slow'"
        lost = {game_id: column(tables, stalled, game_id)[0] for game_id in GAME_IDS}
    for row in levels:
        own = [run for run in runs if run["game_id"] == row["game_id"] and run["levels_completed"] >= row["level"] - 1]
        through = [run for run in own if run["levels_completed"] >= row["level"]]
        assert (row["runs_reached"], row["runs_completed"]) == (len(own), len(through))
        assert row["agents_completed"] == len({run["agent"] for run in through})
        assert row["best_actions"] == min(run["level_actions"][row["level"] - 1] for run in through)
    for game_id, points in lost.items():
        own = [row for row in levels if row["game_id"] == game_id]
        assert sum(row["points"] + row["points_behind"] for row in own) == pytest.approx(
            points / own[0]["runs_reached"]
        )
    with opened(browser, project.root / "data/report", "frontier.html#sort=game-id") as page:
        shown = page.locator("#frontier .cell a").all_inner_texts()
        assert shown == [f"{row['runs_completed']}/{row['runs_reached']}" for row in levels]
