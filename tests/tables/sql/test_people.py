"""The statistics of human plays."""

from datetime import datetime

from planted import FILE, GAME, each, planted, table


def test_a_play_is_its_sessions_first_run_that_went_furthest():
    runs = table(
        "run guid levels_completed actions started_at is_human",
        (1, "g", 1, 9, datetime(2026, 4, 1), True),
        (2, "g", 2, 9, datetime(2026, 4, 2), True),
        (3, "g", 2, 5, datetime(2026, 4, 3), True),
        (4, "h", 0, 0, datetime(2026, 4, 4), True),
        (5, "h", 0, 3, datetime(2026, 4, 5), True),
        (6, "agent", 4, 9, datetime(2026, 4, 6), False),
        recording_hash="a",
        game_id=GAME,
        is_recorded=True,
    )
    files = [FILE | {"played_game_id": "aa01-0"}]
    assert planted("human_plays", "run, is_relabelled", runs=runs, in_files=files) == [(2, True), (5, True)]
    files = [FILE | {"played_game_id": GAME}]
    assert planted("human_plays", "is_relabelled", runs=runs, in_files=files) == [False, False]


def test_efficiency_is_known_for_the_completed_levels_of_plays():
    plays = table(
        "run levels_completed level_actions",
        (1, 2, [5, 20, 7]),
        (2, 2, None),
        (3, None, [5]),
        baseline_actions=[10] * 3,
    )
    assert planted("human_efficiency", "run, level, cumulative_actions, efficiency", human_plays=plays) == [
        (1, 1, 5, 2),
        (1, 2, 25, 0.5),
    ]


def test_a_level_lists_what_each_person_needed_in_order():
    levels = table("level actions", (1, 40), (1, 5), (2, 9), game_id=GAME)
    assert planted("human_levels", "level, human_actions", human_efficiency=levels) == [(1, [5, 40]), (2, [9])]


def test_a_game_is_admitted_with_two_wins():
    plays = table("game_id is_win", ("a", True), ("a", True), ("b", True), ("b", False), ("b", None))
    assert planted("solvability", "*", human_plays=plays) == [("a", 2, 2, True), ("b", 3, 1, False)]


def test_a_levels_completion_rate_is_among_those_who_reached_it():
    plays = table("levels_completed", [0], [1], [1], [2], game_id=GAME, level_actions=[0] * 4)
    plays[0]["level_actions"] = None
    assert planted("level_solvability", "level, reached, completed, completion_rate", human_plays=plays) == [
        (1, 4, 3, 3 / 4),
        (2, 3, 1, 1 / 3),
        (3, 1, 0, 0),
        (4, 0, 0, None),
    ]


def test_a_baseline_is_the_upper_median_and_was_the_second_best_winner():
    game = {"game_id": GAME}
    plays = table("is_win actions level_actions", (False, 1, [1]), (True, 5, [5]), (True, 7, [7]), (True, 40, [40]))
    assert planted(
        "human_baselines",
        "level, players, upper_median, second_best, is_match",
        human_levels=[game | {"level": 1, "human_actions": [5, 7, 9, 40]}],
        human_plays=each(game, *plays),
        level_solvability=table("level", [1], [2], **game),
        games=[game | {"baseline_actions": [9, 9]}],
    ) == [(1, 4, 9, 7, True), (2, 0, None, None, None)]
