"""Metadata as people have it, and the choice among a game id's baselines."""

import json

import pytest

from support import GAMES, NEW, OLD, cli_rows, column, fetch, load, record, winning

LS20 = "ls20-9607627b"
MARCH, APRIL = [21, 123, 39, 92, 54, 108, 109], [22, 123, 73, 84, 96, 192, 186]
EDITED = [1, *APRIL[1:]]


def write_metadata(folder, game_id, baseline, **more):
    home = folder.joinpath(*game_id.split("-"))
    home.mkdir(parents=True)
    (home / "metadata.json").write_text(
        json.dumps({"game_id": game_id, "baseline_actions": baseline, **more}, indent=1)
    )
    return folder


ODD = {
    "merge-conflict": ("invalid-json", "merge conflict"),
    "id-differs-from-dir": ("version-mismatch", "cn04-65d47d14"),
    "date-only": ("baseline-stale", "as published since"),
    "one-baseline-seven-levels": ("baseline-conflict", "[130]"),
}


def test_each_odd_case_loads_or_names_its_cause(shared):
    cases = sorted((shared / "environments/odd").iterdir())
    tables = load(*cases, environments=None)
    assert len(cases) == 14
    for case in cases:
        findings = fetch(tables, "FROM findings WHERE starts_with(path, ?)", f"{case}/")
        code, words = ODD.get(case.name, (None, None))
        assert [(row["code"], words in row["message"]) for row in findings] == ([(code, True)] if code else [])
        is_loaded = bool(fetch(tables, "FROM metadata WHERE starts_with(path, ?)", f"{case}/"))
        assert is_loaded == all(row["severity"] == "warning" for row in findings)
    assert column(tables, "SELECT version FROM games WHERE game IN ('color', 'ab')") == [None, "sort-v1"]


@pytest.mark.parametrize(
    ("pulled", "choice", "active", "codes"),
    [
        (EDITED, "latest", EDITED, ["baseline-conflict"]),
        (MARCH, "latest", APRIL, ["baseline-stale"]),
        ([], "latest", APRIL, []),
        (MARCH, "local", MARCH, ["baseline-stale"]),
        ([], "local", None, []),
        (APRIL, "2026-03", MARCH, []),
        (APRIL, "2026-01", None, []),
    ],
)
def test_the_choice_of_baselines(tmp_path, pulled, choice, active, codes):
    tables = load(write_metadata(tmp_path, LS20, pulled), baselines=choice)
    assert column(tables, "SELECT baseline_actions FROM games WHERE game_id = ?", LS20) == [active]
    assert column(tables, "SELECT baseline_actions FROM baselines WHERE is_active AND game_id = ?", LS20) == (
        active or []
    )
    assert column(tables, "SELECT code FROM findings") == codes


def test_of_two_sources_that_disagree_the_later_is_used(tmp_path):
    tables = load(GAMES, environments=write_metadata(tmp_path, NEW, [1, 2, 3, 4]))
    assert column(tables, "SELECT baseline_actions FROM games WHERE game_id = ?", NEW) == [[9, 15, 24, 18]]
    assert tables.execute("SELECT code, line FROM findings").fetchall() == [("baseline-conflict", 3)]


def test_the_current_version(tmp_path):
    write_metadata(tmp_path, "ls20-aaaaaaaa", [5], date_downloaded="2026-04-10T00:00:00Z")
    write_metadata(tmp_path, "ft09-bbbbbbbb", [5], date_downloaded="2026-07-01")
    write_metadata(tmp_path, "ft09-aaaaaaaa", [5], date_downloaded="2026-08-01T10:00:00+02:00")
    write_metadata(tmp_path, "vc33-aaaaaaaa", [5])
    current = "SELECT game_id FROM games WHERE is_current AND game IN ('ls20', 'ft09', 'vc33', 'gt01')"
    assert column(load(tmp_path), current) == ["ft09-aaaaaaaa", NEW, LS20, "vc33-5430563c"]


def test_an_old_version_is_scored_against_its_own_baseline(tmp_path):
    _, card = record(tmp_path, winning(2, OLD), game_id=OLD)
    tables = load(tmp_path)
    assert tables.execute("SELECT score, is_current FROM scorecard_scores").fetchall() == [(card.score, False)]
    assert column(tables, "SELECT code FROM findings") == ["version-superseded"]


def test_a_folder_may_be_named_with_the_whole_id(tmp_path):
    (write_metadata(tmp_path, "aa01-v1", [3]) / "aa01/v1").rename(tmp_path / "aa01/aa01-v1")
    assert cli_rows("check", tmp_path) == []


def test_a_bad_field_is_reported_at_its_line(tmp_path):
    faults = {"aa01-v1": [3, 0], "bb01-v1": [3, "many"], "cc01-v1": [float("nan")], "dd01-v1": [10**30]}
    for game_id, baseline in faults.items():
        write_metadata(tmp_path, game_id, baseline)
    write_metadata(tmp_path, "ee01-v1", [], date_downloaded="last week")
    findings = cli_rows("check", tmp_path, status=1)
    assert [(row["code"], row["line"]) for row in findings] == [("invalid-field", 3)] * 4 + [("invalid-field", 4)]
