"""A ledger that is pushed and published, with credentials planted in every kind of file."""

import base64
import json
import re
import shutil
import zipfile
import zlib
from pathlib import Path
from unittest import mock

import duckdb
import pyarrow.parquet as pq
from arcengine import GameAction

import arcledger
from arcledger.formats.inputs import zstd
from make_demo import open_arcade
from projects import QuickProject, copy_of_game
from secrets_and_puzzles import LEAKS, PUZZLE_THOUGHTS
from standin import everything_written
from support import GAMES, NEW, cli, cli_rows, edited_json, load, read_lines, record, run, winning, write_lines

CARD_KEY, VARIABLE, IN_COLUMN = (f"hush{name}-0b5e55ed-4000-8000-9000-123456789012" for name in ("card", "env", "csv"))
PROVIDERS, KAGGLE = "sk-ant-api03-hush" + "Zq7" * 14, "KGAT_hush" + "0f3" * 10
IN_LOG = [f"hush{number}" + "Zq7" * 9 for number in range(len(LEAKS))]
SETTINGS = {"model": "xai-grok-4-fast-non-reasoning", "sort_key": "v2", "temperature": 0.7}
PERSONAL = {"author": "lovelace", "checkpoint": "/home/lovelace/ckpt/7.pt"}
NAMED = {key: f"hush-{key}" for key in ("authorization", "secret_key", "aws_secret_access_key", "cookie")}
MOVES = """SELECT cell['game'] AS game, cell['step'] AS step, cell['action'] AS action,
    cell['levels'] AS levels_completed FROM csv_rows"""


def unpacked(file):
    """Its bytes, followed by all that they hold in packed form."""
    content = file.read_bytes()
    yield content
    if content.startswith(b"\x28\xb5\x2f\xfd"):
        yield zstd.decompress(content)
    elif content.startswith(b"PAR1"):
        table = pq.read_table(file)
        yield repr(table.drop_columns({"before", "after"} & set(table.column_names)).to_pylist()).encode()
    elif content.startswith(b"PK"):
        with zipfile.ZipFile(file) as archive:
            yield from map(archive.read, archive.namelist())
    elif content[8:12] == b"DUCK":
        with duckdb.connect() as tables:
            tables.execute(f"ATTACH '{file}' AS built (READ_ONLY, TYPE duckdb); USE built")
            names = [name for (name,) in tables.sql("SELECT table_name FROM duckdb_tables()").fetchall()]
            yield repr([tables.sql(f"FROM {name}").fetchall() for name in names]).encode()
    elif file.suffix == ".html" and (steps := re.search(rb'id="packed-steps"[^>]*>([^<]+)<', content)):
        yield zlib.decompress(base64.b64decode(steps[1]))


def text_in(*paths):
    files = (file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return b"".join(part for file in files for part in (file.name.encode(), *unpacked(file))).decode(errors="replace")


def test_no_credential_leaves_and_no_personal_detail_is_published(tmp_path, monkeypatch):
    monkeypatch.setenv("ARC_API_KEY", VARIABLE)
    home, out = tmp_path / "lovelace at home/agent", tmp_path / "out"
    run("git", "init", home)
    (home / ".env").write_text(f"ARC_API_KEY={VARIABLE}\n")
    thought = f"The lava is left. I have {PROVIDERS} and {VARIABLE} in /home/lovelace/notes/keys."
    thought += f" Others are {CARD_KEY}, {KAGGLE}, {IN_COLUMN} and {' '.join(IN_LOG)}."
    (file,), card = record(home / "recordings", winning(2), reasoning={"reasoning": thought})
    opaque = SETTINGS | PERSONAL | {"headers": {"Authorization": "Bearer hush"}}
    write_lines(
        file.with_name("scorecard.json"), [card.model_dump(mode="json") | {"opaque": opaque, "api_key": CARD_KEY}]
    )
    write_lines(file.with_name("run_config.json"), [SETTINGS | PERSONAL | NAMED])
    write_lines(file.with_name("broken.jsonl"), [*read_lines(file)[:2], "{"])
    with edited_json(copy_of_game(home / "environment_files") / "metadata.json") as metadata:
        metadata |= {"api_key": "hush-metadata", "local_dir": str(home)}
    (home / "recordings/moves.csv").write_text(
        f"Moves\ngame;step;action;levels;API_KEY\n{NEW};1;ACTION1;0;{IN_COLUMN}\n"
    )
    (home / "recordings/stdout.log").write_text("\n".join(map(str.format, LEAKS, IN_LOG)))
    (home / "moves.sql").write_text(MOVES)

    mapping = "--mapping", home / "moves.sql", "--match", "*.[cl][so][vg]"
    cli("init", ".", *mapping, cwd=home)
    project = QuickProject(home, {"ARC_API_KEY": VARIABLE})
    log = project.repro()
    project.run("dvc", "remote", "add", "--default", "team", tmp_path / "remote")
    project.commit()
    project.run("dvc", "push")
    paths = home / "recordings", "--environments", home / "environment_files", *mapping
    for name, source in {"project": (), "paths": paths}.items():
        (out / name).mkdir(parents=True)
        log += cli("report", *source, "--output", out / name / "report", cwd=home).output
        log += cli("export", *source, "--output", out / name / "steps.parquet", cwd=home).output
        side = source or ("recordings",)
        log += cli("bundle", *side, "--thoughts", "--output", out / name / "result.zip", cwd=home).output

    in_git = project.run("git", "log", "--patch", "--text").stdout
    shared, published = text_in(tmp_path / "remote", home / "data"), text_in(out, home / "data/report")
    for text in (log, in_git, shared, published, text_in(home / ".arcledger")):
        assert "hush" not in text
    assert "lovelace" not in published
    for output in out.glob("*/*"):
        assert "The lava is left. I have … and … in …" in text_in(output).replace("\\u2026", "…")
    assert SETTINGS["model"] in text_in(out / "project/report")
    assert "Got anonymous API key: …" in shared
    assert cli("verify", cwd=home).stderr.endswith("Verified.\n")
    ((config,),) = project.rows(f"SELECT config FROM scorecard_scores WHERE scorecard_id = '{card.card_id}'")
    assert json.loads(config).items() >= (SETTINGS | PERSONAL).items()


def test_a_puzzles_thoughts_are_stored_as_they_are(tmp_path, new_project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "lm-studio")
    files = [record(tmp_path / "plays", winning(1), reasoning={"a": each})[0][0] for each in PUZZLE_THOUGHTS]
    write_lines(settings := tmp_path / "plays/run_config.json", [{"model": "lm-studio/qwen3", "api_key": "not-needed"}])
    project = new_project(tmp_path / "plays")
    stored = {zstd.decompress(file.read_bytes()) for file in project.store.root.rglob("*.zst")}
    assert stored >= {*map(Path.read_bytes, files), settings.read_bytes().replace(b'"not-needed"', b"null")}


def test_a_key_is_known_to_later_pulls_and_verify_finds_it_in_earlier_ones(tmp_path, new_project):
    def play():
        return record(tmp_path / "plays", winning(1), reasoning={"reasoning": f"I am {CARD_KEY}"})

    (early,), card = play()
    project = new_project(tmp_path / "plays")
    write_lines(early.with_name("scorecard.json"), [card.model_dump(mode="json") | {"api_key": CARD_KEY}])
    project.pull()
    play()
    project.repro()
    (leak,) = (row for row in cli_rows("verify", cwd=project.root, status=1) if row["status"] != "ok")
    assert early.name in leak["message"]
    cli("forget", leak["message"].removesuffix("`.").split()[-1], "--yes", cwd=project.root)
    project.repro()
    assert "hush" not in text_in(project.root / "data", project.root / ".arcledger", project.root / ".git/arcledger")
    assert project.rows("SELECT count(*), min(levels_completed) FROM runs") == [(2, 1)]
    cli("verify", cwd=project.root)


def test_a_bundle_of_a_path_loses_what_another_source_of_the_project_names(tmp_path, new_project):
    record(tmp_path / "plays", winning(1), reasoning={"reasoning": f"I am {CARD_KEY}"})
    write_lines(tmp_path / "other/run_config.json", [{"api_key": CARD_KEY}])
    project = new_project(tmp_path / "plays", tmp_path / "other", pulls=False)
    options = "--environments", GAMES, "--thoughts", "--output", tmp_path / "a.zip"
    cli("bundle", tmp_path / "plays", *options, cwd=project.root)
    with zipfile.ZipFile(tmp_path / "a.zip") as bundle:
        text = b"".join(map(bundle.read, bundle.namelist())).decode()
    assert ("I am …" in text, "hush" in text) == (True, False)


PROMPT = "the private prompt of the lighthouse"


def test_a_forgotten_recording_is_in_no_file_after_a_pull_and_a_merge(tmp_path):
    plays, root = tmp_path / "plays", tmp_path / "project"
    (file,), card = record(plays, winning(3), reasoning={"reasoning": PROMPT})
    file.with_name("scorecard.json").write_text(card.model_dump_json())
    record(plays, winning(1))
    lines = read_lines(file)
    write_lines(file, lines[:-9])
    cli("init", root, "--recordings", plays, "--environments", copy_of_game(tmp_path / "games"))
    project = QuickProject(root)

    def build():
        project.repro()
        project.commit()

    def workspace():
        return text_in(*(path for path in root.iterdir() if path.name != ".dvc"))

    build()
    project.run("git", "branch", "-M", "main")
    project.run("git", "checkout", "-b", "other")
    write_lines(file, lines[:-5])
    record(plays, winning(2))
    build()
    project.run("git", "checkout", "main")
    project.run("dvc", "checkout", "--force")

    assert "nothing was erased" in cli("forget", file, cwd=root, status=1).stderr
    assert PROMPT in workspace()
    said = cli("forget", file, "--yes", cwd=root).stderr
    assert file.name in said
    assert PROMPT not in workspace()
    cli("verify", cwd=root)
    project.commit()

    project.run("git", "merge", "other", status=1)
    cli("merge", cwd=root)
    assert PROMPT not in workspace()
    write_lines(file, lines)
    write_lines(plays / "copy.jsonl", lines[:-2])
    build()
    assert PROMPT not in workspace()
    assert project.rows("SELECT levels_completed FROM runs ORDER BY 1") == [(1,), (2,)]
    cli("verify", cwd=root)

    assert PROMPT in text_in(root / ".dvc/cache")
    project.run("git", "branch", "--delete", "other")
    project.run(*re.search("dvc gc [^#]*", said)[0].split(), "--force")
    assert PROMPT not in text_in(root)
    cli("verify", cwd=root)
    assert "`dvc gc` removed them" in cli("changes", "HEAD~1", cwd=root, status=2).stderr


def test_a_key_that_an_evaluation_hides_from_its_card_is_still_blanked_in_a_thought(tmp_path):
    secret, arcade = "Zq7Xv9Lm3" * 3, open_arcade(GAMES, tmp_path / "plays")
    with arcledger.evaluation(arcade, agent="ann", settings={"llm_key": secret}) as card_id:
        game = arcade.make(NEW, scorecard_id=card_id, save_recording=True)
        game.step(GameAction.ACTION1, reasoning={"thought": f"I was given {secret} to use."})
    assert [file.suffix for file in (tmp_path / "plays").rglob("*.json*") if secret in file.read_text()] == [".jsonl"]
    project = QuickProject.make(tmp_path / "p", environments=[str(GAMES)], recordings={"r": {"path": "../plays"}})
    project.build()
    query = "SELECT thought FROM steps WHERE thought IS NOT NULL"
    assert project.rows(query) == load(tmp_path / "plays").execute(query).fetchall() == [("I was given … to use.",)]
    stored = everything_written(project.root / "data")
    assert (secret.encode() in stored, b"mark:" in stored) == (False, False)
    with mock.patch("arcledger.runtime.credentials._found_in", return_value=[]) as searching:
        shutil.rmtree(project.root / "data/validated")
        project.build_from_store()
    assert {call.args[1] for call in searching.call_args_list} == {"log"}  # The variables, and nothing that is stored.
