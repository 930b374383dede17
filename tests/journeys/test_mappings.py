"""Logs of anyone's shape, read through a query."""

import gzip
import hashlib
import json
import shutil
import zipfile
from unittest import mock

import pytest

from arcledger.runtime.errors import UsageError
from mapped import STEPS, query_of, rows
from projects import QuickProject
from scripted import A, B, C, write_games
from support import DEMO, GAMES, NEW, cli, cli_rows, column, fetch, load_whole, write_lines

LOGS, MAPPINGS = DEMO / "logs", DEMO / "mappings"
SCORE = (100 * (9 / 11) ** 2 + 2 * 115) / 10
SHAPES = {"results": "results.json", "text": "*.log", "csv": "*.csv", "summary": "summary.json"}


@pytest.fixture
def mapped(tmp_path):
    def read(query=STEPS, match="*.json", **files):
        (tmp_path / "logs").mkdir(exist_ok=True)
        (tmp_path / "logs.sql").write_text(query)
        for name, content in files.items():
            (tmp_path / f"logs/{name}.json").write_text(content if isinstance(content, str) else json.dumps(content))
        games = write_games(tmp_path / "games")
        return load_whole(tmp_path / "logs", environments=games, mapping=tmp_path / "logs.sql", match=match)

    return read


def total(tables):
    return tables.execute("SELECT round(mean_score, 2), round(score_ceiling, 2) FROM agent_scores").fetchall()


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_the_score_and_names_its_file_and_mapping(shape):
    (file,), query = LOGS.glob(SHAPES[shape]), MAPPINGS / f"{shape}.sql"
    (run,) = fetch(load_whole(LOGS, mapping=query, match=SHAPES[shape], exclude="solutions.json"), "FROM runs")
    assert (run["score"], run["level_actions"][:2]) == (pytest.approx(SCORE), [11, 12])
    assert run["path"].startswith(f"{file}#")
    assert run["made_from"] == [hashlib.sha256(file.read_bytes()).hexdigest()]
    assert run["mapping_hash"] == hashlib.sha256(query.read_bytes()).hexdigest()[:12]
    assert run["is_recorded"] == (shape != "summary")


def test_a_log_as_people_save_it_reads_the_same(tmp_path):
    text = (LOGS / "moves.csv").read_text()
    windows = text.replace("\n", "\r\n\r\n")
    for name, content in {"bom.csv": windows.encode("utf-8-sig"), "wide.csv": windows.encode("utf-16")}.items():
        (tmp_path / name).write_bytes(content)
    turned = ('"{}"'.format('","'.join(line.split(",")[::-1])) for line in text.splitlines())
    (tmp_path / "quoted.csv").write_text("\r".join(turned))
    (tmp_path / "packed.csv.gz").write_bytes(gzip.compress(text.encode()))
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        archive.writestr("run/moves.csv", text)
    for file in list(tmp_path.iterdir()):
        match = "run/*.csv" if file.suffix == ".zip" else "*.csv"
        assert column(load_whole(file, mapping=MAPPINGS / "csv.sql", match=match), "SELECT score FROM runs") == [SCORE]


def test_plays_are_passes_unless_a_scorecard_joins_them(mapped):
    plays = rows(A, 4, play="1") + rows(A, 4, play="2") + rows(A, 1, play="3")
    assert total(mapped(log=plays)) == [(70, 70)]
    cards = mapped(log=[row | {"scorecard": "night/1" if row["play"] > "1" else "day"} for row in plays])
    assert cards.execute("SELECT scorecard_id, score FROM scorecard_scores").fetchall() == [
        ("day", 100),
        ("night/1", 100),
    ]


def test_summaries_are_passes_too_with_what_they_spent(mapped):
    shape = query_of(
        "game TEXT, play INT, level_actions INT[], levels_completed INT, total_tokens INT, cost_usd DOUBLE"
    )
    spent = {"game": "aa01", "total_tokens": 7, "cost_usd": 0.5}
    runs = [spent | {"play": n, "level_actions": [4] * 4, "levels_completed": done} for n, done in enumerate((4, 4, 1))]
    tables = mapped(shape, log=runs)
    query = "SELECT mean_score, scorecards, unrecorded_runs, total_tokens, cost_usd FROM agent_scores"
    assert tables.execute(query).fetchall() == [(70, 3, 3, 21, 1.5)]
    assert set(column(tables, "SELECT code FROM findings")) == {"recording-missing", "version-assumed"}
    tables = mapped(shape, log=[spent | {"level_actions": [4] * 5, "levels_completed": 5}])
    assert "level-count-mismatch" in column(tables, "SELECT code FROM findings")
    assert column(tables, "SELECT score FROM runs") == [None]


def test_each_step_keeps_its_thought_time_and_usage(mapped):
    query = query_of(
        "game TEXT, step INT, action TEXT, levels_completed INT, x INT, y INT, thought TEXT, total_tokens INT, "
        "cost_usd DOUBLE, timestamp TIMESTAMP"
    )
    more = {"action": "action6", "x": 3, "y": 9, "thought": "Again.", "total_tokens": 10, "cost_usd": 0.25}
    log = [row | more | {"timestamp": f"2026-06-01 09:00:0{row['step']}"} for row in rows(A, 1)]
    tables = mapped(query, log=log[::-1])
    assert tables.execute("SELECT score, total_tokens, cost_usd, seconds FROM runs").fetchall() == [(10, 50, 1.25, 4)]
    steps = tables.execute("SELECT action, x, y, thought FROM steps ORDER BY line").fetchall()
    assert steps == [("RESET", None, None, None), *[("ACTION6", 3, 9, "Again.")] * 5]


def test_a_reset_that_comes_first_is_the_opening_one(mapped):
    opening = {"game": A, "step": 0, "action": "RESET", "levels_completed": 0}
    assert column(mapped(log=[opening, *rows(A, 4)]), "SELECT level_actions FROM runs") == [[4, 4, 4, 4]]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"action": "UP"}, f"game {B}, play p, step 3: action is 'UP', expected RESET"),
        ({"action": None}, f"game {B}, play p, step 3: action is missing"),
        ({"step": "2.0"}, "the step is there twice"),
        ({"step": "third"}, "step 3 is missing"),
    ],
)
def test_a_bad_row_rejects_its_play_alone(mapped, fault, words):
    bad = rows(B, 4, play="p")
    bad[2] |= fault
    tables = mapped(log=rows(A, 4) + bad)
    ((path, message),) = tables.execute("SELECT path, message FROM findings").fetchall()
    assert path.endswith(f"log.json#p,{B}") and words in message
    assert total(tables) == [(50, 100)]


@pytest.mark.parametrize("content", ["", '[{"game": "bb01-v1", "st', "{}"])
def test_a_file_that_gives_no_play_still_counts(mapped, content):
    tables = mapped(good=rows(A, 4), bad=content)
    assert [path.rpartition("/")[2] for path in column(tables, "SELECT path FROM findings")] == ["bad.json"]
    assert total(tables) == [(50, 100)]


def test_a_play_that_may_have_lost_a_part_has_no_score(mapped):
    assert column(mapped(first="", second=rows(A, 4)[2:]), "SELECT score FROM runs") == []


def test_forgetting_a_part_forgets_the_play(tmp_path):
    for name, part in {"a": rows(A, 4)[:8], "b": rows(A, 4)[8:], "c": rows(B, 1), "d": rows(C, 2)}.items():
        write_lines(tmp_path / f"logs/{name}.json", [part])
    (tmp_path / "own.sql").write_text(STEPS)
    sources = {"own": {"path": "../logs", "mapping": "../own.sql", "match": "*.json"}}
    project = QuickProject.make(
        tmp_path / "ledger", environments=[str(write_games(tmp_path / "games"))], recordings=sources
    )
    project.build()
    with mock.patch("arcledger.cli.projects.dvc"):  # The journeys run DVC.
        cli("forget", "b.json", f"c.json#{B}", "--yes", cwd=project.root)
    project.build()
    assert project.rows("SELECT path FROM recordings") == [(f"d.json#{C}",)]


def test_each_play_names_the_files_that_it_came_from(mapped, tmp_path):
    def names(tables):
        files = {hashlib.sha256(file.read_bytes()).hexdigest(): file.stem for file in tmp_path.glob("logs/*")}
        return {run["game_id"]: [files[each] for each in run["made_from"]] for run in fetch(tables, "FROM runs")}

    tables = mapped(first=rows(A, 4)[:8], other=rows(B, 1), second=rows(A, 4)[8:])
    assert (names(tables), total(tables)) == ({A: ["first", "second"], B: ["other"]}, [(55, 55)])
    joined = f"FROM ({STEPS}) WHERE game IN (SELECT text ->> 'wanted' FROM files)"
    tables = mapped(joined, wanted={"wanted": B})
    assert (list(names(tables)), total(tables)) == ([B], [(10, 10)])


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("SELECT path AS game, 1 AS action FROM files", "logs.sql:1: the query returns game, action, and lacks step"),
        ("SELECT\n  nonsense FROM files", "logs.sql:2: Binder Error"),
        ("SELECT\n\n  1 1", "logs.sql:3: Parser Error"),
        ("SELECT text::INT AS step, 1 AS game, 1 AS action FROM files", "while it read .*log.json"),
        ("FROM read_text('{secret}')", "can read only the tables `files` and `csv_rows`"),
        ("FROM glob('{secret}')", "can read only the tables `files` and `csv_rows`"),
        ("FROM 'http://127.0.0.1:9/steps.csv'", "can read only the tables `files` and `csv_rows`"),
        ("COPY files TO '{secret}'", "expected one SELECT"),
        ("SET enable_external_access = true; FROM files", "expected one SELECT"),
        ("", "expected one SELECT"),
    ],
)
def test_a_mistake_in_the_query_is_named(mapped, tmp_path, query, words):
    (secret := tmp_path / "secret.txt").write_text("mine")
    with pytest.raises(UsageError, match=words):
        mapped(query.format(secret=secret), log=rows(A, 1))
    assert secret.read_text() == "mine"


def test_a_function_in_from_gets_the_memory_that_it_needs(mapped):
    query = (
        "SELECT value ->> 'game' AS game, key AS step, 1 AS action, 0 AS levels_completed FROM files, json_each(text)"
    )
    assert column(mapped(query, log=[{"game": A, "note": "x" * 150}] * 2_000), "SELECT actions FROM runs") == [2_000]


def test_nothing_to_read_says_what_to_do(mapped, tmp_path):
    with pytest.raises(UsageError, match=r"no file that matches \*\.csv"):
        mapped(match="*.csv", log=rows(A, 1))
    assert "--mapping mapping.sql" in cli("score", tmp_path / "logs", status=2).stderr
    (tmp_path / "logs/calls.jsonl").write_text('{"move": 1}\n')
    assert "--mapping mapping.sql" in cli("score", tmp_path / "logs", status=2).stderr
    assert "needs --match" in cli("score", tmp_path / "logs", "--mapping", tmp_path / "logs.sql", status=2).stderr


@pytest.mark.parametrize("shape", ["results", "summary"])
def test_a_bundle_keeps_the_passes_and_verifies(tmp_path, shape):
    for name in ("monday", "tuesday"):
        shutil.copy(LOGS / SHAPES[shape], tmp_path / f"{name}.json")
    (tmp_path / "wednesday.json").write_text("")
    query = (MAPPINGS / f"{shape}.sql").read_text().replace("AS entry FROM", "AS entry, path AS play FROM")
    (tmp_path / "logs.sql").write_text(
        query.replace("AS game,", "AS game, play,").replace("SELECT game,", "SELECT game, play,")
    )
    reading = ["--mapping", tmp_path / "logs.sql", "--match", "*.json", "--environments", GAMES]
    (before,) = cli_rows("score", tmp_path, "--by", "agent", *reading, status=1)
    said = cli("bundle", tmp_path, "--output", tmp_path / "out/b.zip", *reading).stderr
    assert f"scores {before['mean_score']:.3f} to {before['score_ceiling']:.3f} over 2 scorecards" in said
    assert "mapping" in {row["check"] for row in cli_rows("verify", tmp_path / "out/b.zip")}


def test_a_project_keeps_the_original_and_follows_the_mapping(tmp_path):
    (tmp_path / "logs").mkdir()
    log = shutil.copy(LOGS / "results.json", tmp_path / "logs")
    source = {"path": "../logs", "mapping": "own.sql", "match": "*.json"}
    project = QuickProject.make(tmp_path / "ledger", environments=[str(GAMES)], recordings={"own": source})
    query = (MAPPINGS / "results.sql").read_text()
    (project.root / "own.sql").write_text(query)
    project.build()
    stored = [(entry.kind, entry.sha256) for entry in project.store.files if entry.source == "own"]
    assert stored == [("log", hashlib.sha256((LOGS / "results.json").read_bytes()).hexdigest())]
    assert project.rows("SELECT path, score FROM runs") == [(f"results.json#{NEW}", SCORE)]

    watched = (project.root / "data/params/validate.sha256").read_text()
    (project.root / "own.sql").write_text(f"{query} WHERE (move ->> 'step')::INT < 20")
    shutil.rmtree(log.rpartition("/")[0])
    assert "1 agent moved. A mapping was edited." in project.build(tells=True)
    assert (project.root / "data/params/validate.sha256").read_text() != watched
    assert project.rows("SELECT round(score, 3) FROM runs") == [(6.694,)]

    built = project.digests()
    shutil.rmtree(project.root / ".arcledger")
    assert "Read 0 recordings" in project.build()
    assert project.digests() == built
    project.params(recordings={"own": source | {"match": "*.csv"}})
    assert "no file in own matches *.csv" in cli("stage", "validate", cwd=project.root, status=2).stderr


def test_a_game_without_a_version_is_the_current_one(tmp_path):
    (tmp_path / "moves.csv").write_text((LOGS / "moves.csv").read_text().replace(NEW, "gt01"))
    tables = load_whole(tmp_path / "moves.csv", mapping=MAPPINGS / "csv.sql")
    assert column(tables, "SELECT game_id FROM runs") == [NEW]
    assert column(tables, "SELECT message FROM findings") == [
        f"gt01 has no version, expected a whole game id; the current {NEW} is taken"
    ]
