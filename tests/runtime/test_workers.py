"""However the reading is shared out, the tables are the same."""

from arcledger.read import jobs
from arcledger.read.inputs import Input
from benchmarks.inputs import fill_one_file
from support import fetch, load


def test_one_large_file_and_many_small_ones_use_every_worker():
    def plan(count, size):
        return jobs.plan_jobs([Input("recording", "", "", "", size)] * count, workers=4)

    assert [(part.stripe, part.stripes) for (part,) in plan(1, 10**9)] == [(0, 4), (1, 4), (2, 4), (3, 4)]
    assert 4 <= len(plan(10_000, 5_000)) <= 100


def test_a_striped_file_gives_the_same_tables(tmp_path, sample):
    file = fill_one_file(tmp_path / "one", [sample], 60e6) / "sessions.jsonl"
    lines = file.read_bytes().splitlines(keepends=True)
    file.write_bytes(b"\r\n".join(line.rstrip() for line in lines)[:-500])
    lines[3000] = lines[3000].replace(b"[[[3,", b"[[[33,")
    (tmp_path / "damaged.jsonl").write_bytes(b"".join(lines))
    (tmp_path / "noisy.jsonl").write_bytes(
        b"".join(line + b"oops\n" * (n % 2) for n, line in enumerate(lines[:3000])) + b"".join(lines)
    )
    for path, finding in (
        (tmp_path / "noisy.jsonl", ("invalid-json", 3)),
        (file, ("truncated-tail", len(lines))),
        (tmp_path / "damaged.jsonl", ("frame-value", 3001)),
    ):
        alone, striped = load(path, workers=1), load(path, workers=3)
        assert striped.execute("SELECT code, line FROM findings").fetchall() == [finding]
        for table in ("recordings", "steps", "runs"):
            assert fetch(striped, f"FROM {table}") == fetch(alone, f"FROM {table}")
