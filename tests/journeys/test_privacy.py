"""A ledger that is pushed and published, with credentials planted in every kind of file."""

import base64
import json
import re
import zipfile
import zlib

import duckdb
import pyarrow.parquet as pq

from arcledger.formats.inputs import zstd
from projects import QuickProject, copy_of_game
from support import cli, edited_json, read_lines, record, run, winning, write_lines

CARD_KEY = "card-secret"  # What `record` gives the toolkit.
VARIABLE, PROVIDERS = "hush-0b5e55ed-4000-8000", "sk-ant-api03-hush" + "Zq7" * 14
SETTINGS = {"model": "xai-grok-4-fast-non-reasoning", "sort_key": "v2", "temperature": 0.7}
PERSONAL = {"author": "lovelace", "checkpoint": "/home/lovelace/ckpt/7.pt"}
NAMED = {key: f"hush-{key}" for key in ("authorization", "secret_key", "aws_secret_access_key", "cookie")}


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
    (file,), card = record(home / "recordings", winning(2), reasoning={"reasoning": thought})
    opaque = SETTINGS | PERSONAL | {"headers": {"Authorization": "Bearer hush"}}
    write_lines(
        file.with_name("scorecard.json"), [card.model_dump(mode="json") | {"opaque": opaque, "api_key": CARD_KEY}]
    )
    write_lines(file.with_name("run_config.json"), [SETTINGS | PERSONAL | NAMED])
    write_lines(file.with_name("broken.jsonl"), [*read_lines(file)[:2], "{"])
    with edited_json(copy_of_game(home / "environment_files") / "metadata.json") as metadata:
        metadata |= {"api_key": "hush-metadata", "local_dir": str(home)}

    cli("init", ".", cwd=home)
    project = QuickProject(home, {"ARC_API_KEY": VARIABLE})
    log = project.repro()
    project.run("dvc", "remote", "add", "--default", "team", tmp_path / "remote")
    project.commit()
    project.run("dvc", "push")
    paths = home / "recordings", "--environments", home / "environment_files"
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
        assert CARD_KEY not in text
    assert "lovelace" not in published
    for output in out.glob("*/*"):
        assert "The lava is left. I have … and … in …" in text_in(output).replace("\\u2026", "…")
    assert SETTINGS["model"] in text_in(out / "project/report")
    ((config,),) = project.rows("SELECT config FROM scorecard_scores")
    assert json.loads(config).items() >= (SETTINGS | PERSONAL).items()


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
        project.pull()  # Spares Prefect's start.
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
    project.run(*re.search("dvc gc --all-branches", said)[0].split(), "--force")
    assert PROMPT not in text_in(root)
    cli("verify", cwd=root)
    assert "`dvc gc` removed them" in cli("changes", "HEAD~1", cwd=root, status=2).stderr
