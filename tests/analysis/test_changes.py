"""What moved between two builds, and why."""

import json
from itertools import pairwise
from random import Random
from unittest import mock

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from arcledger.analysis.changes.finding import COMPARED, PARTS, changes_between
from arcledger.analysis.changes.note import sections, summary
from arcledger.tables.snapshots import Terms, read_snapshot, rescored
from scripted import A, B, Play, card_of, new_id, write_games, write_json
from support import DEMO, UP, cli, cli_rows, load, record, winning, write_lines


def snapshot(tmp_path, *paths, without=(), **options):
    (folder := tmp_path / new_id()).mkdir()
    tables, names = load(*paths, **options), (*COMPARED, "level_scores")
    for name in set(names) - set(without):
        rows = tables.table(name).pl()
        rows.drop(without, strict=False).write_parquet(folder / f"{name}.parquet")
    return read_snapshot(folder, names)


def mean(built):
    return built["agent_scores"]["mean_score"].item()


def test_todays_tables_may_skip_the_upgrades_because_those_would_change_nothing(tmp_path):
    (kept, lost), card = record(tmp_path / "plays", [UP], winning(1), frames=False)
    (kept.parent / "scorecard.json").write_text(card.model_dump_json())
    lost.unlink()
    skipped = snapshot(tmp_path, DEMO / "recordings", tmp_path / "plays")
    upgraded = snapshot(tmp_path, DEMO / "recordings", tmp_path / "plays", without=["end_note"])
    for name, rows in skipped.items():
        assert_frame_equal(upgraded[name], rows, check_row_order=False)


def test_a_new_budget_is_the_cause_and_runs_from_cards_are_counted(tmp_path):
    (kept, lost), card = record(tmp_path / "plays", [UP], [UP] * 11 + winning(1), frames=False)
    (kept.parent / "scorecard.json").write_text(card.model_dump_json())
    lost.unlink()
    first_release = ("budget", "unrecorded_runs", "gap_levels", "version_rank", "scorecard_plays")
    old = snapshot(tmp_path, tmp_path / "plays", without=first_release)
    changes = changes_between(old, snapshot(tmp_path, tmp_path / "plays", budget=1.5), tmp_path)
    assert [(row["old"], row["new"], row["cause"]) for row in changes.details] == [("2.500", "0.000", "budget")] * 2
    assert [(row["by_rules"], row["by_plays"], row["cause"]) for row in changes.moved] == [(-2.5, 0, "budget")]
    assert summary(changes).endswith(
        "take 1 play from cards alone. The new scores are under a budget of 1.5 times the baseline."
    )


def test_each_part_is_the_step_between_two_separate_scores(tmp_path):
    plays, newer = tmp_path / "plays", "aa01-v2"
    Play(3, A).save(plays / "first")
    Play(2, B, pace=6).save(plays / "first")
    then = write_games(tmp_path / "then", (A, B))
    now = write_games(tmp_path / "now", (A, B, newer), [5, 3, 5, 5])
    old = snapshot(tmp_path, plays, environments=then, rules="2026-03")
    steps = [old, snapshot(tmp_path, plays, environments=now, rules="2026-03")]
    steps.append(snapshot(tmp_path, plays, environments=now))
    for play in (Play(1, newer), Play(4, B)):
        play.save(plays / "second")
        steps.append(snapshot(tmp_path, plays, environments=now))
    changes = changes_between(old, steps[-1], tmp_path)
    expected = [mean(after) - mean(before) for before, after in pairwise(steps)]
    assert all(expected)
    assert [changes.moved[0][part] for part in PARTS] == pytest.approx(expected)
    assert [sum(game[part] for game in changes.games) for part in PARTS] == pytest.approx(expected)
    assert changes.moved[0]["cause"] == "baseline, rules, version, plays added"


@pytest.mark.sampled
@pytest.mark.parametrize("seed", range(3))
def test_scoring_published_rows_again_equals_reading_the_files_on_those_terms(tmp_path, seed):
    chance, plays = Random(seed), tmp_path / "plays"
    for _ in range(4):
        own = [Play(chance.randint(0, 4), game, chance.randint(2, 9)) for game in (A, A, B, "zz01-unknown")]
        files = [play.save(plays / own[0].guid) for play in own]
        damaged = chance.choice(files)
        damaged.write_bytes(damaged.read_bytes()[: chance.choice([0, -30, None])])
        if chance.random() < 0.3:
            write_json(damaged.parent / "scorecard.json", card_of(own, card_id=own[0].guid))
    old = snapshot(tmp_path, plays, environments=write_games(tmp_path / "then"))
    revised = write_games(tmp_path / "now", baseline=[6, 3, 5, 2])
    new = snapshot(tmp_path, plays, environments=revised, rules="2026-01", budget=2)
    with mock.patch.object(Terms, "hold_in", return_value=False):
        pairs = [(rescored(old, Terms.of(each), tmp_path), each) for each in (old, new)]
    for again, read in pairs:
        for name in ("runs", "scorecard_plays", "level_scores"):
            ours, theirs = (each[name].select(pl.exclude("^played_.*$")) for each in (again, read))
            assert sorted(ours.rows(), key=repr) == sorted(theirs.rows(), key=repr)


def test_a_game_whose_causes_cancel_keeps_its_row(tmp_path):
    Play(4, A, pace=4).save(tmp_path / "plays")
    old = snapshot(tmp_path, tmp_path / "plays", environments=write_games(tmp_path / "then"), rules="2026-03")
    new = snapshot(tmp_path, tmp_path / "plays", environments=write_games(tmp_path / "now", baseline=[3, 5, 5, 5]))
    (game,) = changes_between(old, new, tmp_path).games
    assert (game["difference"], game["by_baselines"], game["by_rules"]) == (0, -4.375, 4.375)


def test_the_march_cards_have_their_own_totals_as_played(shared):
    for file in sorted((shared / "scorecards").iterdir()):
        card = json.loads(file.read_text())
        (agent,) = cli_rows("score", file, "--by", "agent")
        assert agent["played_score"] == pytest.approx(card["score"], abs=1e-9)
        runs = cli_rows("score", file, "--by", "run")
        rules = "2026-04" if "79e3e02c" in file.name else "2026-03"
        assert {run["played_rules"] for run in runs if run["score"]} == {rules}


@pytest.mark.parametrize(
    ("day", "rules", "baseline"),
    [
        ("2026-02-01", "2026-01", [21, 123, 39, 92, 54, 108, 109]),
        ("2026-04-13", "2026-03", [21, 123, 39, 92, 54, 108, 109]),
        ("2026-04-14", "2026-04", [22, 123, 73, 84, 96, 192, 186]),
        (None, None, None),
    ],
)
def test_without_a_card_a_play_has_the_terms_of_its_day(tmp_path, day, rules, baseline):
    play = Play(1, "ls20-9607627b", pace=40)
    lines = [{"data": line["data"] | {"win_levels": 7}} for line in play.lines()]
    write_lines(tmp_path / play.name(), [line | ({"timestamp": f"{day}T10:00:00Z"} if day else {}) for line in lines])
    (run,), (agent,) = (cli_rows("score", tmp_path, "--by", by) for by in ("run", "agent"))
    assert (run["played_rules"], run["played_baseline_actions"]) == (rules, baseline)
    assert agent["played_score"] == (run["played_score"] if day else run["score"])
    assert ("take today's score: 1." in cli("changes", "--as-played", tmp_path).stderr) == (day is None)


def test_a_baseline_that_moved_the_plays_of_a_regrouped_agent_is_not_said_to_have_moved_none(tmp_path):
    for name in ("ann", "bob"):
        Play(2).save(tmp_path / "plays" / name)
    old = snapshot(tmp_path, tmp_path / "plays", environments=write_games(tmp_path / "then"), agent="{folder}")
    revised = write_games(tmp_path / "now", baseline=[2, 4, 4, 4])
    new = snapshot(tmp_path, tmp_path / "plays", environments=revised, agent="both")
    said = {section.text: section.items for section in sections(changes_between(old, new, tmp_path))}
    assert [item.partition(" ")[0] for item in said["These changes moved the scores of some plays:"]] == [A]
    assert "These changes moved no score:" not in said
