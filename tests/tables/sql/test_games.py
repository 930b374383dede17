"""From the catalogue and pulled metadata to games and baselines."""

import hashlib
from datetime import datetime

import pytest

from planted import GAME, each, planted, table

MARCH, APRIL, MAY = (datetime(2026, month, 1) for month in (3, 4, 5))


def hashed(*counts):
    return hashlib.sha256(",".join(map(str, counts)).encode()).hexdigest()[:12]


def listing(*counts):
    return {"baseline_actions": list(counts), "baseline_hash": hashed(*counts)}


RELEASES = each(
    {"game_id": GAME, "tags": ["click"]},
    listing(5) | {"release": "2026-03", "since": MARCH, "is_newest_release": False, "is_superseded": True},
    listing(7) | {"release": "2026-04", "since": APRIL, "is_newest_release": True, "is_superseded": False},
)


def pulled(*counts, revision=1, is_latest=True, day=None):
    facts = {"revision": revision, "is_latest": is_latest, "date_downloaded": day}
    return listing(*counts) | facts | {"game_id": GAME, "is_api": False, "is_from_card": False}


def test_a_published_list_is_superseded_only_by_another_one():
    rows = table(
        "game_id release baseline_actions",
        ("a", "2026-03", [5]),
        ("a", "2026-04", [7]),
        ("b", "2026-03", [9]),
        ("b", "2026-04", [9]),
    )
    assert planted(
        "catalogue", "game_id, release, is_newest_release, is_superseded, baseline_hash", in_catalogue=rows
    ) == [
        ("a", "2026-03", False, True, hashed(5)),
        ("a", "2026-04", True, False, hashed(7)),
        ("b", "2026-03", False, False, hashed(9)),
        ("b", "2026-04", True, False, hashed(9)),
    ]


def test_a_files_latest_revision_is_what_it_holds_now_and_a_server_takes_no_list_back():
    rows = table(
        "file path baseline_actions is_present is_api",
        (0, "edited", [5], False, False),
        (1, "edited", [7], True, False),
        (2, "deleted", [5], False, False),
        (3, "served", [5], False, True),
        (4, "served", [], True, True),
    )
    assert planted("metadata", "revision, is_latest, baseline_hash", in_metadata=rows) == [
        (1, False, hashed(5)),
        (2, True, hashed(7)),
        (3, False, hashed(5)),
        (4, True, hashed(5)),
        (5, False, None),
    ]


@pytest.mark.parametrize(
    ("baselines", "metadata", "chosen"),
    [
        ("latest", [], [7]),
        ("latest", [pulled(5)], [7]),
        ("latest", [pulled(9)], [9]),
        ("latest", [pulled(9, is_latest=False)], [9]),
        ("latest", [pulled(9, is_latest=False, day=MAY), pulled(7, revision=2, day=APRIL)], [9]),
        ("latest", [pulled(9, is_latest=False, day=MAY), pulled(7, revision=2, day=MAY)], [7]),
        ("latest", [pulled(9), pulled(8, revision=2)], [8]),
        ("local", [pulled(5)], [5]),
        ("local", [pulled(5), pulled(9, revision=2, is_latest=False)], [5]),
        ("local", [], None),
        ("2026-03", [pulled(9)], [5]),
    ],
)
def test_each_choice_of_baselines_takes_its_list(baselines, metadata, chosen):
    found = planted(
        "game_ids",
        "baseline_actions",
        {"baselines": baselines},
        ["pulled_lists"],
        catalogue=RELEASES,
        metadata=metadata,
    )
    assert found == [chosen]


def test_a_deleted_game_of_the_users_own_keeps_its_list():
    own = [pulled(9, is_latest=False)]
    found = planted("game_ids", "title, baseline_actions, is_available", through=["pulled_lists"], metadata=own)
    assert found == [("AA01", [9], True)]


def test_the_current_version_is_the_newest_that_has_metadata():
    ids = table(
        "game_id is_available is_newest_release first_revision",
        ("aa01-carded", False, False, 2),
        ("aa01-new", True, True, None),
        ("aa01-old", True, False, 1),
        game="aa01",
        baseline_actions=[5, 7],
    )
    own = {"game_id": "bb02", "game": "bb02", "is_newest_release": False, "latest_baseline": [1]}
    ranks = table("game_id version_rank", ("aa01-carded", 1), ("aa01-new", 2), ("aa01-old", 3), ("bb02", 1))
    columns = "game_id, version, is_current, is_superseded, is_public, is_newest_pulled, levels, baseline_hash"
    assert planted("games", columns, game_ids=[*ids, own], versions=ranks) == [
        ("aa01-carded", "carded", False, False, True, False, 2, hashed(5, 7)),
        ("aa01-new", "new", True, False, True, False, 2, hashed(5, 7)),
        ("aa01-old", "old", False, True, True, True, 2, hashed(5, 7)),
        ("bb02", None, True, False, False, False, 1, None),
    ]


def test_lists_are_numbered_by_release_and_then_as_they_came_into_force():
    lists = [5], [9], [8], [9]
    assert planted(
        "baseline_lists",
        "number, release, baseline_actions",
        through=["pulled_lists", "game_ids"],
        catalogue=RELEASES,
        metadata=[pulled(*each, revision=number, is_latest=number == 3) for number, each in enumerate(lists)],
        games=[{"game_id": GAME, "game": "aa01"}],
    ) == [(1, "2026-03", [5]), (2, "2026-04", [7]), (3, "local", [9]), (4, "local", [8]), (5, "local", [9])]


@pytest.mark.parametrize(("baselines", "active"), [("latest", "2026-04"), ("2026-03", "2026-03")])
def test_of_a_list_that_was_published_twice_one_is_active(baselines, active):
    lists = each(
        {"game_id": GAME},
        listing(5, 7) | {"release": "2026-03", "number": 1},
        listing(5, 7) | {"release": "2026-04", "number": 2},
        listing(9) | {"release": "local", "number": 3},
    )
    rows = planted(
        "baselines",
        "is_active, release, level, baseline_actions",
        {"baselines": baselines},
        baseline_lists=lists,
        games=[{"game_id": GAME, "baseline_hash": hashed(5, 7)}],
    )
    assert (len(rows), [row[1:] for row in rows if row[0]]) == (5, [(active, 1, 5), (active, 2, 7)])


def test_a_change_is_a_level_that_differs_or_comes_or_goes():
    lists = table("number game_id baseline_actions", (1, "v1", [5, 7]), (2, "v1", [5, 8, 9]), (3, "v2", [5]), game="a")
    assert planted(
        "baseline_changes", "change, level, old_actions, new_actions, is_same_version", baseline_lists=lists
    ) == [
        (1, 2, 7, 8, True),
        (1, 3, None, 9, True),
        (2, 2, 8, None, False),
        (2, 3, 9, None, False),
    ]


def test_public_levels_are_those_of_current_public_games():
    games = table("game_id is_current is_public", ("new", True, True), ("old", False, True), ("own", True, False))
    ids = table("game_id", ["new"], ["old"], ["own"], latest_baseline=[5, 7], baseline_actions=[1])
    assert planted("public_levels", "*", games=games, game_ids=ids) == [("new", 1, 5), ("new", 2, 7)]


def test_baselines_are_summed_up_by_game_and_by_level():
    levels = table("game_id level actions", ("a", 1, 5), ("a", 2, 7), ("b", 1, 10), ("c", 1, 6), ("d", 1, 99))
    assert planted("game_baseline_stats", "*", public_levels=levels)[:2] == [("a", 2, 12), ("b", 1, 10)]
    assert planted("level_baseline_stats", "*", public_levels=levels) == [(1, 4, 5, 8, 99), (2, 1, 7, 7, 7)]
