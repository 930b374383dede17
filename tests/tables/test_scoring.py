"""Scores against the official scorer and against published figures."""

import csv
import json
import random
import shutil

import pytest
from arc_agi import EnvironmentScorecard

from arcledger import UsageError
from support import (
    GAMES,
    NEW,
    OLD,
    RESET,
    UP,
    assert_equals_card,
    cli,
    column,
    fetch,
    load,
    load_whole,
    random_play,
    record,
    winning,
)


@pytest.fixture(scope="module")
def random_plays(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("random"), random.Random(7)
    cards = [
        record(
            folder,
            *[random_play(chance, 120)] * 3,
            game_id=chance.choice([OLD, NEW]),
            frames=number % 4 == 0,
            level_only=number % 3 == 0,
        )[1]
        for number in range(40)
    ]
    return load(folder), [card.model_dump() for card in cards]


def test_random_plays_equal_the_toolkits_scorecard(random_plays):
    tables, cards = random_plays
    assert column(tables, "SELECT DISTINCT code FROM findings ORDER BY 1") == ["empty-play", "version-superseded"]
    for card in cards:
        assert_equals_card(tables, card)


@pytest.mark.parametrize(
    "case",
    [
        "state = 'WIN' AND is_counted",
        "state = 'WIN' AND NOT is_counted",
        "state = 'GAME_OVER' AND NOT is_counted",
        "action = 'RESET' AND is_counted AND level > 1",
        "action = 'RESET' AND run > 2",
        "action = 'ACTION7'",
        "x IS NOT NULL",
    ],
)
def test_the_random_plays_cover(random_plays, case):
    assert column(random_plays[0], f"SELECT count(*) FROM steps WHERE {case}")[0] > 0


def test_counted_steps_add_up_to_each_level(random_plays):
    query = """SELECT count(*) FROM level_scores FULL JOIN (
        SELECT recording_hash, run, level, count(*) AS n FROM steps WHERE is_counted GROUP BY ALL
    ) USING (recording_hash, run, level) WHERE actions IS DISTINCT FROM coalesce(n, 0)"""
    assert column(random_plays[0], query) == [0]


def test_points_lost_add_up_to_what_the_run_lacks(random_plays):
    query = """SELECT runs.score + sum(points_lost), max(l.score) > 100 AND bool_or(l.score BETWEEN 1 AND 99)
        FROM runs JOIN level_scores l USING (recording_hash, run) GROUP BY recording_hash, run, runs.score"""
    totals, offsets_a_loss = zip(*random_plays[0].execute(query).fetchall(), strict=True)
    assert totals == pytest.approx([100] * len(totals), abs=1e-9)
    assert any(offsets_a_loss)


@pytest.mark.parametrize(
    ("rules", "levels", "score"),
    [
        ("2026-04", [115, 25, 0, 0], (115 + 2 * 25) / 10),
        ("2026-03", [100, 25, 0, 0], (100 + 2 * 25) / 10),
        ("2026-01", [100, 50, 0, 0], (100 + 50) / 4),
    ],
)
def test_each_set_of_rules(tmp_path, rules, levels, score):
    second = winning(2, start=1)
    record(tmp_path, winning(1) + [UP] * (30 - len(second)) + second)
    tables = load(tmp_path, rules=rules)
    assert column(tables, "SELECT score FROM level_scores") == pytest.approx(levels)
    assert column(tables, "SELECT score FROM runs UNION ALL SELECT score FROM tag_scores") == pytest.approx([score] * 2)


def test_the_baseline_tables_give_the_published_figures():
    tables = load(GAMES)
    current = "FROM baselines JOIN games USING (game_id) WHERE is_active AND is_current AND is_public"
    figures = (
        "count(*), min(baselines.baseline_actions), max(baselines.baseline_actions), median(baselines.baseline_actions)"
    )
    assert tables.execute(f"SELECT {figures} {current}").fetchall() == [(183, 6, 578, 60)]
    levels = fetch(tables, "FROM level_baseline_stats")
    assert [row["median_actions"] for row in levels] == [30, 54, 51, 54, 96, 80, 86, 92, 163, 225]
    assert [row["games"] for row in levels] == [25] * 6 + [16, 11, 5, 1]
    assert (levels[0]["min_actions"], levels[0]["max_actions"]) == (7, 78)
    totals = "SELECT min(total_actions), median(total_actions), max(total_actions), count(*) FROM game_baseline_stats"
    assert tables.execute(totals).fetchall() == [(171, 638, 1843, 25)]
    april = "SELECT count(DISTINCT game) FROM baseline_changes WHERE new_release = '2026-04' GROUP BY is_same_version"
    assert sorted(column(tables, april)) == [10, 15]


def test_the_catalogue_holds_every_published_list(shared):
    with (shared / "published-baselines.csv").open() as file:
        published = {(row["release"], row["game_id"], row["baseline_actions"]) for row in csv.DictReader(file)}
    query = """SELECT release, game_id, string_agg(baseline_actions::TEXT, ' ' ORDER BY level)
        FROM baselines WHERE release <> 'local' GROUP BY ALL"""
    assert set(load(GAMES).execute(query).fetchall()) == published


def test_a_lost_card_is_rebuilt_as_the_toolkit_wrote_it(tmp_path):
    _, official = record(tmp_path, random_play(random.Random(3), 200), winning(), [RESET, UP])
    text = cli("score", tmp_path, "--environments", GAMES, "--format", "scorecard").stdout
    rebuilt = EnvironmentScorecard.model_validate_json(text)

    def rounded(card):
        return json.loads(
            card.model_dump_json(exclude={"competition_mode", "api_key"}), parse_float=lambda x: round(float(x), 9)
        )

    assert rounded(rebuilt) == rounded(EnvironmentScorecard.model_validate_json(official.model_dump_json()))


def test_competition_score_counts_unplayed_and_rejected_games_as_zero(shared, tmp_path):
    (file,) = (shared / "recordings/public-25").glob("*/ft09*")
    (card,) = fetch(load(file), "FROM scorecard_scores")
    assert card["competition_score"] == pytest.approx(card["score"] / 25) != 0
    shutil.copy(file, tmp_path)
    (tmp_path / "ls20.jsonl").write_text(next(file.parent.glob("ls20*")).read_text().partition("\n")[2])
    assert column(load(tmp_path), "SELECT competition_score FROM scorecard_scores") == [
        pytest.approx(card["score"] / 25)
    ]


def test_a_wrong_choice_is_a_usage_error():
    with pytest.raises(UsageError, match="2025-01"):
        load_whole(GAMES, rules="2025-01")
