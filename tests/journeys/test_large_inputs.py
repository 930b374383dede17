"""Inputs that are large enough to be divided among workers, or to be refused."""

import resource
import zipfile

from arcledger.formats.inputs import zstd
from benchmarks.inputs import fill_one_file
from support import cli_rows, fetch, load_whole

USES_THREADS = True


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
        alone, striped = load_whole(path, workers=1), load_whole(path, workers=3)
        assert striped.execute("SELECT code, line FROM findings").fetchall() == [finding]
        for table in ("recordings", "steps", "runs"):
            assert fetch(striped, f"FROM {table}") == fetch(alone, f"FROM {table}")


def write_bomb(file, piece, times):
    with zstd.open(file, "wb") as stream:
        for _ in range(times):
            stream.write(piece)


def test_inputs_past_the_limits_are_refused_within_two_gigabytes(tmp_path):
    write_bomb(tmp_path / "line.jsonl.zst", b"0" * 2**24, 256)
    write_bomb(tmp_path / "lines.jsonl.zst", b"\n" * 2**24, 256)
    (tmp_path / "arrays.jsonl").write_bytes(b'{"data": {"frame": [[[' + b"[]," * 20_000_000 + b"[]]]]}}\n")
    (tmp_path / "nesting.jsonl").write_bytes(b'{"data":' * 400_000 + b"\n")
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.jsonl", b"0" * 2**20)
        archive.filelist[0].file_size = 2**40  # The declared size decides, before anything is unpacked.

    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30, 2 * 2**30))

    findings = cli_rows("check", tmp_path, "--workers", 2, status=1, preexec_fn=cap_memory)
    assert [finding["code"] for finding in findings] == ["too-large"] * 5
