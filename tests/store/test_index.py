import json
import os
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from arcledger.runtime.errors import LedgerError
from arcledger.store.entries import Recording, decode_index, encode_index
from projects import RELEASED_FORMATS, QuickProject, released_project


def entry(path):
    return Recording("plays", path, "0" * 64)


@pytest.fixture
def project(tmp_path):
    return QuickProject.make(tmp_path / "project")


def test_the_store_states_its_format(project):
    store = project.store
    store.append([])
    assert store.index.read_text() == '{"format":4}\n'
    store.index.write_text('{"format":5}\n')
    with pytest.raises(LedgerError, match="Upgrade"):
        _ = project.store


def test_the_index_is_copied_once_and_then_appended_to(project, tmp_path):
    project.store.append([entry("a")])
    store = project.store
    os.link(store.index, cached := tmp_path / "in-dvcs-cache")
    before = cached.read_bytes()
    store.append([entry("b")])
    inode = store.index.stat().st_ino
    store.append([entry("c"), entry("b")])
    assert store.index.stat().st_ino == inode
    assert cached.read_bytes() == before
    assert store.index.read_bytes().startswith(before)
    assert [each.path for each in project.store.files] == ["a", "b", "c"]


def test_half_a_last_line_is_dropped(project):
    project.store.append([entry("a"), entry("b")])
    index = project.store.index
    index.write_bytes(index.read_bytes()[:-9])
    project.store.append([entry("c")])
    assert [each.path for each in project.store.files] == ["a", "c"]


def test_times_rise_though_a_teammates_clock_was_ahead(project):
    store = project.store
    store.append([])
    store.index.write_bytes(
        encode_index(store.header, [replace(entry("a"), pulled_at=datetime(2999, 1, 1, tzinfo=UTC))])
    )
    project.store.append([entry("b"), entry("c")])
    first, second, third = (each.pulled_at for each in project.store.files)
    assert first < second < third


def test_format_1_opens_whole_and_stays_with_the_path_of_its_last_build(tmp_path):
    project = released_project(tmp_path)
    header, *lines = map(json.loads, project.store.index.read_text().splitlines())
    assert header == {"format": 1}
    assert [(pull.pulled_at, pull.sha256) for pull in project.origin.pulls()] == [
        (None, line["sha256"]) for line in lines
    ]
    recordings = project.paths()
    assert len(recordings) == 2

    (tmp_path / "empty").mkdir()
    project.params(recordings={"plays": {"path": "../empty"}})
    for _ in range(2):  # The second time, dvc.lock still has the hash of the index in format 1.
        assert "Nothing new" in project.pull()
    assert project.paths() == []
    project.params(recordings={"plays": {"path": "../plays"}})
    assert project.paths() == recordings


@pytest.mark.parametrize("store_format", RELEASED_FORMATS)
def test_a_released_index_is_written_back_byte_for_byte(tmp_path, store_format):
    text = released_project(tmp_path, store_format, renews=False).store.text
    assert encode_index(*decode_index(text, "the index")) == text


def test_the_lines_of_excluded_and_forgotten_files_keep_their_released_form():
    when = '"pulled_at":"2026-09-01T10:00:00Z","clone":"1a2b3c4d"'
    text = (
        '{"format":4}\n'
        f'{{"kind":"withdrawn","source":"plays","path":"a.jsonl","origin":"00ff",{when},"guids":["g"]}}\n'
        f'{{"kind":"forgotten","source":"","path":"abc",{when},"guids":["#1"],"only_at":[["plays","00ff","b",null]]}}\n'
    ).encode()
    header, (withdrawal, erasure) = decode_index(text, "the index")
    assert (withdrawal.source_key, withdrawal.signs, erasure.original, erasure.signs) == (
        "00ff",
        ("g",),
        "abc",
        ("#1",),
    )
    assert encode_index(header, [withdrawal, erasure]) == text
