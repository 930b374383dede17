"""The tables of files, and the findings that need a join."""

import duckdb
import pytest

from planted import FILE, GAME, PLACE, UNUSED, each, planted, table

CODES = table("code severity fix", ("duplicate", "warning", "Remove it."), ("frame-shape", "error", "Repair it."))
GAMES = table(
    "game_id game baseline_hash levels is_current",
    (GAME, "aa01", "h", 3, True),
    ("aa01-0", "aa01", "h", 3, False),
    ("bare-1", "bare", None, None, True),
)
GAMES = [game | {"is_superseded": not game["is_current"]} for game in GAMES]


def test_cards_and_pulls_are_published_as_they_were_handed_over():
    card, pull = PLACE | {"scorecard_id": "c", "kind": "config"}, PLACE | {"pull": 1, "sha256": "a"}
    assert planted("cards", ", ".join(card), in_card_files=[card]) == [tuple(card.values())]
    assert planted("pulls", ", ".join(pull), in_pulls=[pull]) == [tuple(pull.values())]


def test_a_recording_has_the_status_of_its_worst_finding():
    files = each(FILE, {"played_game_id": "aa01-0"}, {"path": "b"}, {"path": "c"}, {"path": "card", "is_card": True})
    findings = table("source path severity", ("s", "b", "warning"), ("s", "c", "warning"), ("s", "c", "error"))
    findings.append({"source": "another", "path": "a", "severity": "error"})
    assert planted("recordings", "path, status, is_relabelled", in_files=files, findings=findings) == [
        ("a", "valid", True),
        ("b", "warning", False),
        ("c", "rejected", False),
    ]


def test_a_code_stands_once_a_file_at_its_first_line():
    assert planted(
        "findings",
        "path, line, severity, message, fix, occurrences",
        in_codes=CODES,
        in_problems=[PLACE | {"code": "frame-shape", "line": 9, "message": "later", "occurrences": 2}],
        card_findings=[PLACE | {"code": "frame-shape", "line": 4, "message": "first"}],
        file_findings=[PLACE | {"path": "b", "code": "frame-shape", "message": "mild", "severity": "warning"}],
        metadata_findings=[PLACE | {"path": "c", "code": "duplicate", "message": "list"}],
    ) == [
        ("a", 4, "error", "first (3 times in the file)", "Repair it.", 3),
        ("b", None, "warning", "mild", "Repair it.", 1),
        ("c", None, "warning", "list", "Remove it.", 1),
    ]


@pytest.mark.parametrize("severity", [None, "warning"])
def test_an_unregistered_code_stops_the_build(severity):
    with pytest.raises(duckdb.Error, match="no-such-code is no finding code"):
        planted("findings", "*", in_codes=CODES, file_findings=[{"code": "no-such-code", "severity": severity}])


@pytest.mark.parametrize(
    ("file", "code", "words"),
    [
        ({}, None, None),
        ({"game_id": None}, "version-unknown", "neither the content nor the name"),
        ({"game_id": "zz99-1"}, "version-unknown", "zz99-1 is in no metadata"),
        ({"game_id": "bare-1"}, "baseline-missing", "no baseline under `latest`"),
        ({"game_id": "aa01-0"}, "version-superseded", f"expected the current {GAME}"),
        ({"level_count": 2}, "level-count-mismatch", "has 2 levels, expected 3"),
        ({"level_count": None, "most_levels": 4}, "level-count-mismatch", "a play that completes more has no score"),
        ({"level_count": 2} | UNUSED, None, None),
    ],
)
def test_a_recording_is_set_against_its_games_metadata(file, code, words):
    files = [FILE | {"steps": 9, "level_count": 3, "most_levels": 1} | file]
    found = planted("file_findings", "code, message", in_files=files, games=GAMES)
    assert [(each, words in message) for each, message in found] == ([(code, True)] if code else [])


def test_a_guessed_reset_is_reported_at_its_line():
    attempts = table("attempt is_guess", (1, False), (7, True), recording_hash="a", is_full_reset=True)
    assert planted("file_findings", "line, code", in_files=[FILE], attempts=attempts) == [(7, "reset-ambiguous")]


def test_an_agents_run_that_differs_from_its_card_is_reported_with_both_counts():
    differing = {"official_level_actions": [9, 5], "recounted_level_actions": [9, 4], "official_actions": 14}
    runs = each(
        PLACE | differing | {"game_id": GAME, "level": 2, "cause": "missing lines", "is_match": False},
        {"is_human": False},
        {"is_human": True},
        {"is_human": False, "is_match": True},
    )
    assert planted("card_findings", "code, message", reconciliation=runs) == [
        ("scorecard-mismatch", f"{GAME} level 2 has 4 actions, expected 5 as on the official card (missing lines)")
    ]


@pytest.mark.parametrize(
    ("card", "codes"),
    [
        ({}, []),
        ({"game_id": "zz99-1"}, ["version-unknown"]),
        ({"game_id": "bare-1"}, ["baseline-missing"]),
        ({"game_id": "aa01-0"}, ["version-superseded"]),
        ({"levels_completed": 4}, ["level-count-mismatch"]),
        ({"level_actions": None}, ["actions-lost"]),
    ],
)
def test_a_run_that_only_a_card_has_is_set_against_its_games_metadata(card, codes):
    paired = [{"card": {"card_hash": "a", "game_id": GAME, "levels_completed": 1, "level_actions": [9]} | card}]
    assert planted("card_findings", "code", paired_runs=paired, games=GAMES) == codes


def test_a_run_with_actions_and_no_recording_is_reported():
    runs = table("card_line is_recorded actions", (1, True, 9), (2, False, 9), (3, False, 0), **PLACE)
    assert planted("card_findings", "line, code", runs=runs) == [(2, "recording-missing")]


@pytest.mark.parametrize(
    ("counts", "latest", "codes"),
    [
        ([7], [7], []),
        ([5], [7], ["baseline-stale"]),
        ([9], [9], ["baseline-conflict"]),
        ([7], [9], ["baseline-conflict"]),
    ],
)
def test_a_pulled_list_is_set_against_the_published_and_the_latest(counts, latest, codes):
    own = {"game_id": GAME, "baseline_actions": counts, "baseline_hash": str(counts), "is_superseded": counts == [5]}
    assert codes == planted(
        "metadata_findings",
        "code",
        pulled_lists=each(own, {"is_latest": True}, {"is_latest": False}),
        game_ids=[{"game_id": GAME, "published_baseline": [7], "latest_baseline": latest}],
    )


def test_a_list_that_is_only_remembered_is_reported_if_runs_rest_on_it():
    games = table("game_id", ["played"], ["unplayed"], baseline_actions=[9])
    assert planted(
        "metadata_findings",
        "path, code",
        pulled_lists=[game | {"path": game["game_id"], "is_latest": False} for game in games],
        game_ids=games,
        runs=[{"game_id": "played"}],
    ) == [("played", "baseline-remembered")]
