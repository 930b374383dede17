"""From runs to the scores of levels and tags."""

from pytest import approx

from planted import GAME, each, planted, table

RUN = {"recording_hash": "a", "run": 1, "game_id": GAME, "rules": "2026-04", "is_human": False}


def test_a_run_has_a_row_for_each_level_of_its_baseline():
    runs = each(
        RUN | {"level_actions": [20, 7, 0], "scored_levels": 1},
        {"score": 25 / 6, "baseline_actions": [10] * 3},
        {"run": 2, "game_id": "unknown", "level_actions": [20]},
    )
    columns = "run, level, is_completed, actions, cumulative_actions, weight, score"
    assert planted("run_levels", columns, runs=runs) == [
        (1, 1, True, 20, 20, 1, 25),
        (1, 2, False, 7, 27, 2, 0),
        (1, 3, False, 0, 27, 3, 0),
        (2, 1, True, 20, 20, 1, None),
    ]


def test_the_lost_points_of_the_levels_add_up_to_what_the_run_lacks():
    levels = table(
        "level weight score is_completed", (1, 1, 115, True), (2, 2, 25, True), (3, 3, 0, False), (4, 4, 0, False)
    )
    # The run scores (115 + 2 × 25) / 10 = 16.5.
    assert planted(
        "level_scores", "level, points_lost, loss", run_levels=each(RUN | {"stalled_level": 3}, *levels)
    ) == [
        (1, 0, None),
        (2, approx(13.5), "slow"),
        (3, approx(30), "stalled"),
        (4, approx(40), "unreached"),
    ]


def test_a_completed_level_is_ranked_among_people_with_ties_counting_half():
    levels = table("run is_completed", (1, True), (2, False), actions=10, level=1, weight=1)
    people = [{"game_id": GAME, "level": 1, "human_actions": [5, 10, 20, 30]}]
    assert planted("level_scores", "run, human_percentile", run_levels=each(RUN, *levels), human_levels=people) == [
        (1, 62.5),
        (2, None),
    ]


def on_a_scorecard(runs):
    return [
        {"recording_hash": "a", "scorecard_id": "c"} | {key: run[key] for key in ("run", "game_id", "score")}
        for run in runs
    ]


def test_a_tag_pools_the_levels_of_each_games_first_furthest_run():
    runs = table(
        "run game_id levels_completed scored_levels level_actions score",
        (1, "a", 1, 1, [20, 3], 25 / 3),
        (2, "a", 1, 1, [10, 0], 100 / 3),
        (3, "b", 0, 0, [4], 0),
        (4, "b", 1, 1, [10], 100),
    )
    games = table(
        "game_id tags levels baseline_actions", ("a", ["click", "keys", "keys"], 2, [10, 10]), ("b", ["click"], 1, [10])
    )
    assert planted(
        "tag_scores",
        "tag, games, levels, levels_completed, score",
        runs=each(RUN, *runs),
        scorecard_plays=on_a_scorecard(runs),
        games=games,
    ) == [("click", 2, 3, 2, approx(125 / 4)), ("keys", 1, 2, 1, approx(25 / 3))]


def test_a_tag_counts_an_unscored_game_as_zero_and_says_what_rests_on_a_card():
    runs = each(
        RUN,
        *table(
            "run game_id is_on_trust score",
            (1, "a", False, 100),
            (2, "b", True, None),
            level_actions=[5],
            scored_levels=1,
        ),
    )
    assert planted(
        "tag_scores",
        "score, unscored_games, unrecorded_runs",
        runs=runs,
        scorecard_plays=on_a_scorecard(runs),
        games=table("game_id", "a", "b", tags=["click"], levels=1, baseline_actions=[5]),
    ) == [(50, 1, 1)]


def test_the_surplus_of_several_levels_is_added_up():
    levels = table("level weight score", (1, 1, 110), (2, 2, 110), (3, 3, 50), is_completed=True)
    assert planted("level_scores", "points_lost", run_levels=each(RUN, *levels)) == [0, 0, approx((150 - 30) / 6)]
