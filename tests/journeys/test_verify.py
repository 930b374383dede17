"""Verifying a project, and a bundle of real recordings."""

import json
from contextlib import contextmanager

import duckdb
import polars as pl

from arcledger.formats.inputs import zstd
from support import DEMO, cli, cli_rows


@contextmanager
def restored(file):
    content = file.read_bytes()
    file.chmod(0o644)
    yield file
    file.write_bytes(content)


def test_a_project_is_held_to_its_originals(new_project):
    project = new_project(DEMO / "recordings/careful", DEMO / "recordings/hasty")
    data = project.root / "data"

    def errors():
        rows = cli_rows("verify", cwd=project.root, status=1)
        return {(row["check"], row["subject"]): row["message"] for row in rows if row["status"] == "error"}

    project.repro()
    project.commit()
    # Nothing may be taken from the caches, so spoiling them changes nothing.
    for cached in (project.root / ".arcledger/cache").rglob("*.*"):
        if cached.is_file():
            cached.write_bytes(b"spoilt")
    before = project.digests("raw", "tables")
    rows = cli_rows("verify", "--replay", cwd=project.root)
    assert {(row["status"], row["check"]) for row in rows} == {
        ("ok", check) for check in ("store", "tables", "metrics", "lock", "replay")
    }
    assert project.digests("raw", "tables") == before

    cli("bundle", "careful", "--output", "careful.zip", cwd=project.root)
    ((score,),) = project.rows("SELECT mean_score FROM agent_scores WHERE agent = 'careful'")
    assert f"careful scores {score:.3f}" in cli("verify", project.root / "careful.zip").stdout

    with restored(next((data / "raw/objects").rglob("*.zst"))) as original:
        place = "store", str(original.relative_to(project.root))
        original.write_bytes(zstd.compress(b"{}\n"))
        assert "was changed" in errors()[place]
        original.unlink()
        assert "is missing" in errors()[place]

    with restored(data / "tables/runs.parquet") as table:
        table.write_bytes(b"no table")
        assert "runs is damaged" in errors()["tables", "data/tables"]

    # A forger who also records the forgery in dvc.lock is caught by the rows alone.
    scores = data / "tables/game_scores.parquet"
    pl.read_parquet(scores).with_columns(score=pl.lit(100.0)).write_parquet(scores)
    with duckdb.connect(data / "arc.duckdb") as database:
        database.execute("DELETE FROM runs WHERE agent = 'hasty'")
    metrics = project.root / "metrics.json"
    metrics.write_text(json.dumps(json.loads(metrics.read_text()) | {"agents": {"hasty": 99}}))
    forged = {("tables", "data/tables"), ("tables", "data/arc.duckdb"), ("metrics", "metrics.json")}
    assert set(errors()) == forged | {("lock", place) for _, place in forged}
    project.run("dvc", "commit", "--force", "tables")
    found = errors()
    assert set(found) == forged
    assert "The table game_scores has" in found["tables", "data/tables"]


def test_a_bundle_of_the_public_games_verifies(shared, tmp_path):
    recordings, bundle = shared / "recordings/public-25", tmp_path / "result.zip"
    cli("bundle", recordings, "--output", bundle)
    (official,) = (json.loads(card.read_text())["score"] for card in recordings.rglob("*.json"))
    rows = cli_rows("verify", bundle.name, cwd=tmp_path)
    passed = {row["check"]: row["message"] for row in rows if row["status"] == "ok"}
    assert passed["score"].startswith(f"public-25 scores {official:.3f} over 1 scorecard and 25 games")
    assert passed["baseline"] == "The published baseline was used for 25 games."
    assert passed["games"] == "All 25 public games were played."
