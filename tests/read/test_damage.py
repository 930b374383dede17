"""Damage that a file itself shows."""

import gzip
import io
import tarfile

import pytest

from scripted import A, B, C, Play, Result, write_games
from support import write_lines


@pytest.fixture
def result(tmp_path):
    return lambda *paths: Result(*paths, games=write_games(tmp_path / "games"))


@pytest.mark.parametrize("writer", ["toolkit", "agents-2025", "benchmarking", "duck"])
def test_lines_written_twice_count_once(tmp_path, result, writer):
    play = Play(4)
    doubled = [line for line in play.lines(writer) for _ in range(2)]
    found = result(write_lines(tmp_path / "runs" / play.name(writer), doubled))
    assert ([run["level_actions"] for run in found.runs], found.codes) == ([[4, 4, 4, 4]], ["line-repeated"])


def test_equal_lines_on_a_coarse_clock_both_count_and_are_named(tmp_path, result):
    lines = [line | {"timestamp": line["timestamp"].replace(".000001", ".015")} for line in Play(1).lines()]
    found = result(write_lines(tmp_path / "play.jsonl", lines[:3] + lines[2:]))
    assert ([run["level_actions"] for run in found.runs], found.codes) == ([[5, 2, 0, 0]], ["line-repeated"])


@pytest.mark.parametrize(("number", "words"), [(4, "action 4 follows action 2"), (2, "action 2 follows action 2")])
def test_an_action_number_that_skips_or_repeats_is_named(tmp_path, result, number, words):
    play = Play(2)
    lines = play.lines("duck")
    for offset, line in enumerate(lines[3:]):
        line["action_num"] = number + offset
    (finding,) = result(write_lines(tmp_path / play.name("duck"), lines)).findings
    assert (finding["code"], finding["line"]) == ("actions-lost", 4)
    assert words in finding["message"]


def test_a_tar_that_is_cut_anywhere_is_named(tmp_path, result):
    whole = io.BytesIO()
    with tarfile.open(fileobj=whole, mode="w") as archive:
        for play in (Play(4, A), Play(4, B), Play(0, C)):
            archive.add(play.save(tmp_path / "plays"), play.name())
        end = archive.offset
    (tmp_path / "cuts").mkdir()
    for length in range(0, end + 1, 256):
        (tmp_path / f"cuts/{length}.tar").write_bytes(whole.getvalue()[:length])
    found = result(tmp_path / "cuts")
    assert (found.named("invalid-json"), found.runs) == (sorted((tmp_path / "cuts").iterdir()), [])


def test_a_cut_off_gzip_is_scored_as_far_as_it_goes(tmp_path, result):
    play = Play(2, after=400)
    packed = gzip.compress(play.save(tmp_path).read_bytes())
    (tmp_path / "play.jsonl.gz").write_bytes(packed[: len(packed) // 2])
    found = result(tmp_path / "play.jsonl.gz")
    assert (list(found.scores.values()), found.codes) == ([30], ["truncated-tail"])
    assert 100 < found.runs[0]["actions"] < 300
