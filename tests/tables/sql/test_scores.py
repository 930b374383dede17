"""From runs to the scores of levels, games, tags, scorecards and agents."""

from pytest import approx

from planted import FILE, GAME, UNUSED, each, planted, table

RUN = {"recording_hash": "a", "run": 1, "game_id": GAME, "rules": "2026-04", "is_human": False}


def test_a_run_has_a_row_for_each_level_of_its_baseline():
    runs = each(
        RUN | {"level_actions": [20, 7, 0], "scored_levels": 1},
        {"score": 25 / 6},
        {"run": 2, "game_id": "unknown", "level_actions": [20]},
    )
    columns = "run, level, is_completed, actions, cumulative_actions, weight, score"
    assert planted("run_levels", columns, runs=runs, games=[{"game_id": GAME, "baseline_actions": [10] * 3}]) == [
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
    people = table("actions", [5], [10], [20], [30], game_id=GAME, level=1)
    assert planted("level_scores", "run, human_percentile", run_levels=each(RUN, *levels), human_efficiency=people) == [
        (1, 62.5),
        (2, None),
    ]


def test_a_game_takes_the_score_of_the_run_that_is_marked_best():
    runs = table(
        "score is_best is_recorded actions is_human",
        (10, True, True, 5, False),
        (99, False, False, 7, False),
        (0, False, False, 0, False),
        (100, False, True, 1, True),
    )
    assert planted("game_scores", "runs, score, actions, unrecorded_runs", runs=each(RUN, *runs)) == [(3, 10, 12, 1)]


def test_a_tag_pools_the_levels_of_each_games_first_furthest_run():
    runs = table("run game_id levels_completed score", (1, "a", 1, 5), (2, "a", 1, 50), (3, "b", 0, 0), (4, "b", 1, 9))
    levels = table(
        "run game_id level weight score is_completed",
        (1, "a", 1, 1, 25, True),
        (1, "a", 2, 2, 0, False),
        (2, "a", 1, 1, 100, True),
        (3, "b", 1, 1, 0, False),
        (4, "b", 1, 1, 75, True),
    )
    games = table("game_id tags", ("a", ["click", "keys", "keys"]), ("b", ["click"]))
    assert planted(
        "tag_scores",
        "tag, games, levels, levels_completed, score",
        runs=each(RUN, *runs),
        run_levels=each(RUN, *levels),
        games=games,
    ) == [("click", 2, 3, 2, approx(25)), ("keys", 1, 2, 1, approx(25 / 3))]


def test_a_tag_says_what_rests_on_a_card_or_a_budget():
    runs = table("run game_id is_recorded actions", (1, "a", True, 5), (2, "b", False, 5), (3, "c", False, 0), score=0)
    runs = each(RUN | {"budget": 5}, *runs)
    levels = [run | {"level": level} for run in runs for level in (1, 2)]
    games = table("game_id", "a", "b", "c", tags=["click"])
    assert planted("tag_scores", "unrecorded_runs, budget", runs=runs, run_levels=levels, games=games) == [(1, 5)]


GAMES = table(
    "game_id game is_current is_public",
    ("a-old", "a", False, True),
    ("a-new", "a", True, True),
    ("b-1", "b", True, True),
    ("c-1", "c", True, True),
    ("own-1", "own", True, False),
    is_available=True,
    baseline_actions=[10],
)


def scorecard(columns, *scores, **inputs):
    played = table("game_id score", *scores, scorecard_id="c", unrecorded_runs=1)
    (row,) = planted("scorecard_scores", columns, game_scores=played, games=GAMES, **inputs)
    return row


def test_a_scorecard_is_the_mean_of_the_games_that_have_a_score():
    columns = "score, games, unscored_games, unrecorded_runs, is_current"
    assert scorecard(columns, ("a-new", 30), ("b-1", 0), ("unknown", None)) == (15, 2, 1, 3, False)


def test_in_competition_a_game_counts_once_and_an_unplayed_one_scores_zero():
    assert scorecard("score, competition_score", ("a-new", 30), ("a-old", 90)) == (60, 10)
    assert scorecard("competition_score", ("own-1", 30)) == 30
    card = {"scorecard_id": "c", "is_competition": True, "is_card": True}
    assert scorecard("competition_score", ("a-new", 30), in_card_runs=[card]) == 30


def test_a_rejected_recording_is_unknown_and_not_zero():
    files = each(
        FILE | {"scorecard_id": "c", "most_levels": 1},
        {"game_id": "a-new"},
        UNUSED | {"game_id": "a-new", "copy_of": "a"},
        UNUSED | {"game_id": "a-new", "part_of": "a"},
        UNUSED | {"game_id": "b-1"},
    )
    assert scorecard("competition_score, unscored_recordings", ("a-new", 30), in_files=files) == (15, 1)
    assert scorecard("score, games, unscored_recordings", in_files=files[-1:]) == (None, 0, 1)


def test_an_agents_best_of_n_and_rank_need_the_same_games_on_every_scorecard():
    cards = table(
        "agent scorecard_id score", ("ann", 1, 20), ("ann", 2, 30), ("bob", 3, 20), ("bob", 4, 50), ("cy", 5, 0)
    )
    games = table(
        "scorecard_id game_id score",
        *[(1, "a", 40), (1, "b", 0), (2, "a", 10), (2, "b", 50)],
        *[(3, "a", 40), (3, "b", 0), (4, "a", 50)],
        *[(5, "a", 0), (5, "b", 0)],
    )
    columns = "agent, scorecards, mean_score, stddev_score, has_same_games, best_of_n_score, game_set"
    ann, bob, cy = planted("agent_scores", columns, scorecard_scores=cards, game_scores=games)
    assert ann[:-1] == ("ann", 2, 25, approx(50**0.5), True, 45)
    assert bob[:-1] == ("bob", 2, 35, approx(450**0.5), False, None)
    assert cy[:-1] == ("cy", 1, 0, None, True, 0)
    assert ann[-1] == cy[-1] != bob[-1]


def test_an_agents_tokens_say_how_many_runs_they_leave_out():
    runs = table("actions total_tokens", (5, 70), (5, 30), (5, None), (0, None), scorecard_id="c")
    cards = [{"agent": "ann", "scorecard_id": "c"}]
    assert planted("agent_scores", "total_tokens, cost_usd, unmetered_runs", scorecard_scores=cards, runs=runs) == [
        (100, None, 1)
    ]


def test_an_agents_game_set_tells_how_often_each_game_was_played():
    cards = table("agent scorecard_id score", ("ann", 1, 20), ("ann", 2, 30), ("bob", 3, 20), ("bob", 4, 50))
    games = table("scorecard_id game_id", (1, "a"), (1, "b"), (2, "a"), (3, "a"), (3, "b"), (4, "b"), score=0)
    ann, bob = planted("agent_scores", "min_score, max_score, game_set", scorecard_scores=cards, game_scores=games)
    assert (ann[:2], bob[:2], ann[2] == bob[2]) == ((20, 30), (20, 50), False)


def test_the_surplus_of_several_levels_is_added_up():
    levels = table("level weight score", (1, 1, 110), (2, 2, 110), (3, 3, 50), is_completed=True)
    assert planted("level_scores", "points_lost", run_levels=each(RUN, *levels)) == [0, 0, approx((150 - 30) / 6)]
