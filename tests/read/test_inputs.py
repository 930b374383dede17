"""Files as people really save them, and files that are no recordings at all."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import os
import re
import tarfile
import zipfile

import pytest

from arcledger.formats import limits
from arcledger.formats.inputs import zstd
from support import GAMES, INTO_LAVA, NEW, RESET, UP, cli_rows, column, fetch, load, read_lines, record, winning

REASONING = {"why": 'déjà vu 迷路 🙂 "}]\\', "frame": [[[1]]], "a": [1.5, None]}


def dumped(lines, **style):
    return "".join(json.dumps(line, **style) + "\n" for line in lines).encode()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


CLUTTER = {"__MACOSX/._play.jsonl": b"\0\5", "._play.jsonl": b"\0\5", "config.json": b'{"seed": 1}', "notes.txt": b"hi"}
VARIANTS = {
    "crlf.jsonl": lambda lines: dumped(lines).replace(b"\n", b"\r\n"),
    "bom.jsonl": lambda lines: codecs.BOM_UTF8 + dumped(lines),
    "blank.jsonl": lambda lines: b"\n" + dumped(lines).replace(b"\n", b"\n \r\n"),
    "unended.jsonl": lambda lines: dumped(lines).rstrip(),
    "compact.jsonl": lambda lines: dumped(lines, separators=(",", ":")),
    "spaced.jsonl": lambda lines: dumped(lines, separators=(" ,\t", " : ")),
    "sorted.jsonl": lambda lines: dumped(lines, sort_keys=True),
    "floats.jsonl": lambda lines: re.sub(rb'("(levels_completed|win_levels|x|y)": \d+)', rb"\1.0", dumped(lines)),
    "zulu.jsonl": lambda lines: dumped(lines).replace(b"+00:00", b"Z"),
    "naive.jsonl": lambda lines: dumped(lines).replace(b"+00:00", b""),
    "größe [1] '迷路'.jsonl": lambda lines: dumped(lines, ensure_ascii=False),
    "renamed.json": dumped,
    "array.json": lambda lines: json.dumps(lines).encode(),
    "pretty array.json.gz": lambda lines: gzip.compress(json.dumps(lines, indent=2).encode().replace(b"\n", b"\r\n")),
    "pretty.json": lambda lines: dumped(lines, indent=2),
    "pretty.jsonl": lambda lines: codecs.BOM_UTF8 + dumped(lines, indent=1, ensure_ascii=False),
    "UPPER.NDJSON": dumped,
    "play.jsonl.gz": lambda lines: gzip.compress(dumped(lines)),
    "play.jsonl (1).gz": lambda lines: gzip.compress(dumped(lines)),
    "play.jsonl.txt": dumped,
    "plays.tar copy 2.gz": lambda lines: gzip.compress(tarred({"play.jsonl": dumped(lines)})),
    "play.jsonl.zst": lambda lines: zstd.compress(dumped(lines)),
    "play.jsonl.xz": lambda lines: lzma.compress(dumped(lines)),
    "play.jsonl.bz2": lambda lines: bz2.compress(dumped(lines)),
    "plays.zip": lambda lines: zipped({**CLUTTER, "a/play.jsonl.gz": gzip.compress(dumped(lines))}),
    "plays.tar": lambda lines: tarred({**CLUTTER, "../../play.jsonl": dumped(lines)}),
    "plays.tar.gz": lambda lines: gzip.compress(tarred({"./play.jsonl": dumped(lines), **CLUTTER})),
    "plays.tar.zst": lambda lines: zstd.compress(tarred({"a.jsonl.gz": gzip.compress(dumped(lines)), **CLUTTER})),
}


@pytest.fixture(scope="module", params=[True, False], ids=["framed", "frameless"])
def variants(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("variants")
    (clean,), _ = record(folder, [*INTO_LAVA, UP, RESET, *winning(2)], frames=request.param, reasoning=REASONING)
    for name, save in VARIANTS.items():
        lines = read_lines(clean)
        for line in lines:
            line["data"]["guid"] = name
        (folder / name).write_bytes(save(lines))
    return load(folder), read_lines(clean)[0]["data"]["guid"]


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_gives_the_clean_result(variants, name):
    tables, clean = variants
    query = """SELECT steps.* EXCLUDE (recording_hash, line, thought_line), level_actions, score
        FROM steps JOIN runs USING (recording_hash, run) WHERE guid = ? ORDER BY line"""
    assert fetch(tables, query, name) == fetch(tables, query, clean) != []
    assert column(tables, "SELECT code FROM findings") == []


def test_reasoning_is_kept_as_json(variants):
    assert json.loads(column(variants[0], "SELECT max(reasoning) FROM steps")[0]) == REASONING


def test_text_that_python_writes_and_tables_refuse(tmp_path):
    (file,), _ = record(tmp_path, winning(1), reasoning={"cut emoji": "\ud83d", "p": float("inf")})
    os.rename(os.fsencode(file), os.fsencode(tmp_path) + b"/caf\xe9.jsonl")  # noqa: PTH104
    tables = load(tmp_path)
    assert column(tables, "SELECT status FROM recordings") == ["valid"]
    assert column(tables, "SELECT max(reasoning) FROM steps") == ['{"cut emoji":"?","p":null}']


UNUSABLE = {
    f"{NEW}.jsonl": (lambda good: b"", "not-a-recording", "empty"),
    "lfs.jsonl": (lambda good: b"version https://git-lfs.github.com/spec/v1\nsize 9\n", "not-a-recording", "Git LFS"),
    f"{NEW}_p0_events.jsonl": (lambda good: b"<html>\n</html>\n", "not-a-recording", "no line is a step"),
    "numbers.jsonl": (lambda good: good + b"[1, 2]\n", "invalid-field", "object a line"),
    "wrapped.json": (lambda good: b'{"steps": [%b]}' % good.rstrip().replace(b"\n", b","), "invalid-field", "`data`"),
    "mac.jsonl": (lambda good: good.replace(b"\n", b"\r"), "invalid-json", "carriage return"),
    "merge.jsonl": (lambda good: good + b"<<<<<<< HEAD\n", "invalid-json", "merge conflict"),
    "cut.jsonl.gz": (lambda good: gzip.compress(good)[:12], "invalid-json", "damaged"),
    "noise.jsonl.gz": (lambda good: gzip.compress(good)[:30] + b"\xff" * 300, "invalid-json", "damaged"),
    "cut.jsonl.zst": (lambda good: zstd.compress(good)[:12], "invalid-json", "damaged"),
    "cut.zip": (lambda good: zipped({"a.jsonl": good})[:-40], "invalid-json", "archive is unreadable"),
    "cut.tar.gz": (
        lambda good: gzip.compress(tarred({"a.jsonl": good}))[:-99],
        "invalid-json",
        "archive is unreadable",
    ),
    "cut.tar": (lambda good: tarred({"a.jsonl": good})[:2000], "invalid-json", "archive is unreadable"),
    "header.tar": (
        lambda good: tarred({"a.jsonl": good, "b.jsonl": good}).rpartition(b"b.jsonl")[0] + b"b.js",
        "invalid-json",
        "breaks off",
    ),
    "nested.zip": (lambda good: zipped({"in.zip": zipped({"a.jsonl": good})}), "not-a-recording", "inside an archive"),
    "scorecard.json": (lambda good: b'{"card_id": "a", "environments": [', "invalid-json", "expected valid JSON"),
}
ODD_PATHS = {"loop": "loop", "self.jsonl": "symbolic links", "gone.jsonl": "No such file", "pipe.jsonl": "pipe"}


@pytest.fixture(scope="module")
def unusable(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unusable")
    (good,), _ = record(folder, winning(1))
    for name, (make, *_) in UNUSABLE.items():
        (folder / name).write_bytes(make(good.read_bytes()))
    for name, target in {"loop": ".", "self.jsonl": "self.jsonl", "gone.jsonl": "nowhere"}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.jsonl")
    findings = cli_rows("check", ".", "--environments", GAMES, cwd=folder, status=1)
    return {finding["path"].split("/")[0]: finding for finding in findings}


@pytest.mark.parametrize("name", UNUSABLE)
def test_an_unusable_file_is_named_for_what_it_is(unusable, name):
    _, code, words = UNUSABLE[name]
    assert unusable[name]["code"] == code
    assert words in unusable[name]["message"]


def test_links_and_pipes_get_a_finding_and_the_good_file_none(unusable):
    assert unusable.keys() == UNUSABLE.keys() | ODD_PATHS.keys()
    for name, words in ODD_PATHS.items():
        assert words in unusable[name]["message"]


def test_a_file_that_cannot_be_opened(tmp_path, monkeypatch):
    (file,), _ = record(tmp_path, winning(1))
    real_open = type(file).open

    def forbid(path, *arguments, **options):
        # The superuser can read any file, so permissions cannot show this.
        if path == file:
            raise PermissionError(13, "Permission denied")
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(type(file), "open", forbid)
    (finding,) = fetch(load(tmp_path), "FROM findings")
    assert "Permission denied" in finding["message"]


def test_reading_stops_after_many_bad_lines(tmp_path):
    (file,), _ = record(tmp_path, winning(1), frames=False)
    file.write_bytes(file.read_bytes() + b"{oops}\n" * 50 * limits.BAD_LINES)
    assert load(file).execute("SELECT code, line FROM findings").fetchall() == [("invalid-json", 2 + len(winning(1)))]
