"""Whatever is derived is made again when it is damaged, and `verify` names a damaged table."""

from random import Random

import pytest

from projects import QuickProject
from scripted import A, B, Play, benchmark_of, write_games, write_json
from support import cli, cli_rows

DERIVED = ("data/validated", "data/tables", "data/report", ".arcledger", ".git/arcledger")


def with_a_changed_byte(content, chance):
    at = chance.randrange(len(content))
    return content[:at] + bytes([content[at] ^ 0xFF]) + content[at + 1 :]


def with_a_spoilt_middle(content, chance):
    return content[:4] + chance.randbytes(len(content[4:-8])) + content[-8:]


def with_spoilt_rows(content, chance):
    """A Parquet file's list of columns comes last, and is left to be read."""
    return content[:4] + chance.randbytes(len(content) // 4) + content[4 + len(content) // 4 :]


def cut_short(content, _chance):
    return content[: len(content) // 2]


HARMS = pytest.mark.parametrize("harm", [with_a_changed_byte, with_a_spoilt_middle, with_spoilt_rows, cut_short])


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """With a play that is written out from Duck's history, which has a cache of its own."""
    folder = tmp_path_factory.mktemp("damage")
    Play(2, A).save(folder / "runs")
    card = benchmark_of([play := Play(1, B)])
    card["game_runs"][0]["history"] = [{"action": {"id": "ACTION1"}}] * sum(play.level_actions)
    write_json(folder / "runs/duck/benchmark.json", card)
    cli("init", "p", "--recordings", "runs", "--environments", write_games(folder / "games"), cwd=folder)
    made = QuickProject(folder / "p")
    build(made)
    made.run("dvc", "commit", "--force")
    return made


def build(project):
    project.build()
    cli("stage", "report", cwd=project.root)
    return project.digests("raw", "validated", "tables", "report")


@HARMS
def test_every_derived_file_is_made_again(project, harm):
    before, chance = build(project), Random(0)
    files = sorted(file for name in DERIVED for file in (project.root / name).rglob("*") if file.is_file())
    assert {"seen", "games.parquet", "manifest.json"} <= {file.name.partition("-")[0] for file in files}
    for file in (*files, project.root / "data/arc.duckdb"):
        if file.stat().st_size and file.name != ".gitignore":
            file.write_bytes(harm(file.read_bytes(), chance))
    assert build(project) == before
    assert project.rows("SELECT count(*) FROM runs WHERE is_recorded") == [(2,)]


@HARMS
def test_verify_names_what_is_damaged(project, harm):
    build(project)
    for file in (*sorted(project.root.glob("data/tables/**/*.parquet")), project.root / "data/arc.duckdb"):
        if file.is_file():
            file.write_bytes(harm(file.read_bytes(), Random(0)))
    errors = [row for row in cli_rows("verify", cwd=project.root, status=1) if row["status"] == "error"]
    assert {("tables", "data/tables"), ("lock", "data/arc.duckdb")} <= {
        (row["check"], row["subject"]) for row in errors
    }


def test_a_damaged_block_of_the_database_is_named_by_the_command_that_meets_it(project):
    build(project)
    database = project.root / "data/arc.duckdb"
    blocks = "pragma_storage_info('steps'), pragma_database_size()"
    ((block, size),) = project.rows(f"SELECT min(block_id), min(block_size) FROM {blocks} WHERE block_id >= 0")
    with database.open("r+b") as file:
        file.seek(3 * 4096 + block * size + 100)
        file.write(b"X" * 50)
    for command in (("sql", "FROM steps"), ("explain", "runs")):
        assert "arc.duckdb is damaged. Run `dvc repro --force`" in cli(*command, cwd=project.root, status=1).stderr


def test_a_dangling_link_and_a_folder_give_way_to_their_tables(project):
    before, tables = build(project), project.root / "data/tables"
    for file in (min((tables / "steps.parquet").iterdir()), tables / "games.parquet"):
        file.unlink()
        file.symlink_to("lost")
    (tables / "runs.parquet").unlink()
    (tables / "runs.parquet").mkdir()
    (project.root / "data/report/index.html").write_text("damaged")
    rows = cli_rows("verify", cwd=project.root, status=1)
    assert any(row["message"].startswith("The table games is missing") for row in rows)
    assert ("warning", "data/report") in {(row["status"], row["subject"]) for row in rows}
    assert build(project) == before


@pytest.mark.parametrize("share", [0, 0.001, 0.3, 0.6, 0.95])
def test_a_cut_off_database_is_named(project, share):
    file = project.root / "data/arc.duckdb"
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * share)])
    said = cli("sql", "FROM steps", cwd=project.root, status=1).stderr
    assert said.endswith("arc.duckdb is damaged. Run `dvc repro --force` to build it again.\n")
