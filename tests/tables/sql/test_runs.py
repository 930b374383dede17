"""From stretches of steps to runs, and to what the cards say of them."""

from datetime import datetime

import pytest
from pytest import approx

from planted import FILE, GAME, UNUSED, each, planted, table

PLAY = {"recording_hash": "a", "guid": "g", "play_key": "k", "card_key": "k"}
GAMES = [{"game_id": GAME, "baseline_actions": [10, 10, 10], "baseline_hash": "h"}]


FLAGS = ("has_lost_actions", "has_reset_flags", "shows_full_resets", "omits_opening_reset")


def attempts(*resets, file=None, card=(), variables=None):
    """The run, kind and certainty of each RESET after the opening one."""
    common = {"recording_hash": "a", "guid": "g", "is_reset": True, "levels_after": 0, "state_before": "NOT_FINISHED"}
    stretches = [
        common | {"attempt": line, "first_line": line, "is_at_level_start": False} | reset
        for line, reset in enumerate([{"is_opening": True}, *resets], 1)
    ]
    columns = [*PLAY, *FLAGS, "has_outcomes", "card_runs", "card_resets"]
    plays = planted(
        "counted_plays",
        ", ".join(columns),
        in_plays=[PLAY],
        in_files=[FILE | (file or {})],
        in_card_runs=each({"card_key": "k"}, *card),
    )
    rows = planted(
        "attempts",
        "attempt, run, is_full_reset, is_level_reset, is_guess",
        variables,
        in_stretches=stretches,
        counted_plays=table(" ".join(columns), *plays),
    )
    assert all(is_full != is_level for _, _, is_full, is_level, _ in rows)
    return [(run, "full" if is_full else "level", is_guess) for _, run, is_full, _, is_guess in rows[1:]]


AT_START = {"is_at_level_start": True}


def test_a_reset_begins_a_run_if_it_is_flagged_loses_levels_or_follows_a_win():
    resets = [{}, {"full_reset": True}, {"levels_before": 2}, {"state_before": "WIN"}]
    assert attempts(*resets) == [(1, "level", False), (2, "full", False), (3, "full", False), (4, "full", False)]


def test_an_unflagged_reset_at_the_start_of_level_one_goes_by_the_best_evidence():
    assert attempts(AT_START) == [(2, "full", True)]
    assert attempts(AT_START, file={"has_reset_flags": True}) == [(1, "level", False)]
    assert attempts(AT_START, file={"shows_full_resets": True}) == [(1, "level", False)]
    assert attempts(AT_START, variables={"resets": "level-only"}) == [(1, "level", False)]
    assert attempts(AT_START, card=[{"resets": 1}]) == [(1, "level", False)]
    assert attempts(AT_START, card=[{"resets": 0}] * 2, variables={"resets": "level-only"}) == [(2, "full", False)]
    assert attempts(AT_START, card=[{}, {}]) == [(2, "full", False)]
    assert attempts(AT_START, AT_START | {"levels_before": 1, "levels_after": 1})[0] == (1, "level", True)


@pytest.mark.parametrize("file", [{"path": "uncounted"}, {"has_outcomes": False}])
def test_a_file_that_cannot_be_scored_has_no_attempts(file):
    assert attempts({}, file=file) == []


def test_a_step_counts_unless_it_is_a_full_reset_or_came_after_the_end():
    lines = table(
        "line attempt guid is_ignored",
        (1, 1, "g", False),
        (2, 1, "g", False),
        (3, 1, "g", True),
        (4, 4, "g", False),
        recording_hash="a",
    )
    heads = table("attempt is_full_reset", (1, True), (4, False), recording_hash="a", run=1, steps_run=1)
    assert planted("counted_lines", "line, is_counted, run", in_lines=lines, attempts=heads) == [
        (line, is_counted, 1) for line, is_counted in enumerate([False, True, False, True], 1)
    ]


def test_only_the_steps_of_counted_plays_are_published():
    lines = table("line guid", (1, "g"), (2, "counted elsewhere"), recording_hash="a", available_actions="[1, 6]")
    assert planted("steps", "line, available_actions", counted_lines=lines, counted_plays=[PLAY]) == [(1, [1, 6])]


def test_a_level_is_summed_over_its_attempts_of_which_all_but_the_last_are_abandoned():
    stretches = table(
        "attempt level first_line last_line played no_effect_actions revisit_actions has_boards state",
        (1, 1, 1, 6, 6, 2, 1, True, "GAME_OVER"),
        (7, 1, 7, 10, 4, 1, 0, True, "NOT_FINISHED"),
        (7, 2, 11, 13, 3, 0, 0, False, "NOT_FINISHED"),
        (14, 2, 14, 15, 2, 0, 0, False, "GAME_OVER"),
        recording_hash="a",
    )
    heads = table("attempt is_full_reset is_level_reset", (1, True, False), (7, False, True), (14, False, True))
    assert planted(
        "recounted_levels",
        "level, actions, resets, abandoned_actions, no_effect_actions, revisit_actions, first_line, state",
        in_stretches=stretches,
        attempts=each(PLAY | {"run": 1}, *heads),
    ) == [(1, 9, 1, 5, 3, 1, 1, "NOT_FINISHED"), (2, 5, 1, 3, None, None, 11, "GAME_OVER")]


def test_waste_is_listed_for_played_levels_and_is_unknown_where_actions_were_lost():
    levels = table(
        "path level actions", ("a", 1, 9), ("a", 2, 0), ("b", 1, 9), recording_hash="a", run=1, abandoned_actions=5
    )
    assert planted(
        "level_waste",
        "level, agent, actions, abandoned_actions",
        recounted_levels=levels,
        runs=table("path has_lost_actions", ("a", False), ("b", True), recording_hash="a", run=1, agent="ann"),
    ) == [(1, "ann", 9, 5), (1, "ann", 9, None)]


def test_a_run_lists_its_levels_in_order():
    levels = table(
        "run level actions resets levels_completed first_line last_line state total_tokens",
        (1, 2, 5, 1, 2, 11, 15, "WIN", None),
        (1, 1, 9, 2, 1, 1, 10, "NOT_FINISHED", 70),
        (2, 1, 0, 0, 0, 16, 16, "NOT_FINISHED", None),
        **PLAY,
    )
    columns = "run, actions, level_actions, level_lines, resets, levels_completed, state, total_tokens"
    assert planted("recounted_runs", columns, recounted_levels=levels) == [
        (1, 14, [9, 5], [1, 11], 3, 2, "WIN", 70),
        (2, 0, [0], [16], 0, 0, "NOT_FINISHED", None),
    ]


def pairs(recounted, official, card_key="k", **card):
    play = PLAY | {"card_key": card_key}
    card = {"play_key": "k", "card_key": card_key, "card_hash": "card"} | card
    return planted(
        "paired_runs",
        "recording_hash, run, recount.actions AS recounted, card.actions AS official",
        recounted_runs=table("run actions", *enumerate(recounted, 1), **play),
        in_card_runs=table("position actions", *enumerate(official), **card),
    )


def test_runs_pair_in_order_and_an_empty_one_shifts_nothing():
    assert pairs([5, 7], [0, 5, 8], is_card=True) == [("a", 1, 5, 5), ("a", 2, 7, 8)]
    assert pairs([0, 5], [5], is_card=True) == [("a", 1, 0, None), ("a", 2, 5, 5)]


def test_a_cards_run_without_a_recording_stands_under_the_cards_hash():
    assert pairs([5], [5, 9], is_card=True) == [("a", 1, 5, 5), ("card", 1, None, 9)]
    assert pairs([], [0], is_card=True) == [("card", 1, None, 0)]


def test_a_card_without_guids_is_matched_from_its_end():
    assert pairs([5, 7], [99, 5, 7], card_key="file", play_key=None) == [("a", 1, 5, 5), ("a", 2, 7, 7)]


def counts(*level_actions, **more):
    """A run that completed all but the last of these levels."""
    facts = {"levels_completed": len(level_actions) - 1, "actions": sum(level_actions), "resets": 0}
    return facts | {"level_actions": list(level_actions)} | more


def runs(columns, *sides, file=None, variables=None):
    paired = [
        {"recording_hash": "a", "run": run, "recount": recount, "card": card, "has_card": card is not None}
        for run, (recount, card) in enumerate(sides, 1)
    ]
    files = each(FILE | (file or {}), {}, UNUSED | {"path": "copy"})
    return planted("scored_runs", columns, variables, ["counted_runs"], paired_runs=paired, in_files=files, games=GAMES)


def test_an_action_that_a_card_counts_after_the_win_is_on_no_level():
    won, won_early = (counts(*each, game_id=GAME, state="WIN") for each in ((5, 6, 7, 1), (5, 6, 7)))
    assert runs("level_actions", (None, won), (None, won_early)) == [[5, 6, 7], [5, 6, 7]]


def test_a_run_is_scored_from_its_recording_and_without_one_from_its_card():
    recount = counts(10, 20, 3, started_at=datetime(2026, 4, 1, 12), ended_at=datetime(2026, 4, 1, 12, 1))
    columns = "run, is_recorded, level_actions, score, stalled_level, seconds"
    assert runs(columns, (recount, counts(1, 1, 1)), (None, counts(20, 4, game_id=GAME))) == [
        (1, True, [10, 20, 3], approx(25), 3, 60),
        (2, False, [20, 4, 0], approx(25 / 6), 2, None),
    ]


def test_what_cannot_be_scored_is_null_and_has_a_ceiling():
    total_only = {"game_id": GAME, "actions": 9, "levels_completed": 1}
    sides = [(None, total_only), (None, counts(10, 0, game_id="unknown")), (counts(1, 1, 1, 1, 0), None)]
    assert runs("run, score, score_ceiling", *sides) == [
        (1, None, approx(100 / 6)),
        (2, None, approx(100 / 3)),
        (3, None, 100),
    ]


def test_a_level_with_a_gap_leaves_the_score_between_two_ends():
    recount = counts(10, 10, 3, gap_levels=[2])
    assert runs("score, score_floor, score_ceiling", (recount, None)) == [(None, approx(100 / 6), 50)]
    assert runs("score", (recount, counts(10, 20, 3))) == [25]


def test_a_run_stands_under_the_first_of_its_scorecards():
    run = {"recording_hash": "a", "run": 1}
    assert planted(
        "runs",
        "run, scorecard_id, agent, is_best",
        scored_runs=each(run | {"file_agent": "human"}, {}, {"run": 2}),
        scorecard_plays=table("scorecard_id is_home is_best", ("c", True, False), ("pick", False, True), **run),
        in_evaluations=table("scorecard_id agent", ("c", "ann"), ("pick", "bob")),
    ) == [(1, "c", "ann", False), (2, None, "human", False)]


def test_a_budget_cuts_an_agents_run_and_no_persons():
    columns, sides = "levels_completed, stalled_level, score, budget", (counts(10, 100, 0), None)
    assert runs(columns, sides, variables={"budget": 5}) == [(2, 2, approx(100 / 6), 5)]
    assert runs(columns, sides, variables={"budget": 5}, file={"is_human": True}) == [(2, 3, approx(17), None)]


def test_for_a_person_the_card_is_the_authority():
    recount = counts(12, 5, level_undos=[2, 1])
    sides = (recount, counts(9, 5)), (recount, {"actions": 14})
    assert runs("run, actions, level_actions", *sides, file={"is_human": True}) == [
        (1, 14, [9, 5, 0]),
        (2, 14, [10, 4, 0]),
    ]


RECOUNT = counts(20, 5, level_undos=[0, 2], level_lines=[1, 22])


@pytest.mark.parametrize(
    ("card", "cause", "level"),
    [
        (counts(20, 5, score=25 / 6), None, None),
        (counts(20, 3), "undo uncounted", 2),
        (counts(19, 5), "extra lines", 1),
        (None, "extra lines", None),
        (counts(20, 8), "missing lines", 2),
        (counts(21, 4), "other counts", 1),
        (counts(20, 6, resets=1), "competition reset", 2),
        (counts(20, 6, is_competition=True), "competition reset", 2),
        (counts(20, 5, score=100 / 6, baseline_actions=[20, 10, 10]), "other baseline", None),
        (counts(20, 5, score=50 / 3, baseline_actions=[10, 10, 10]), "other rules", None),
        (counts(20, 5, score=100 / 3, baseline_actions=[20, 10, 10]), "other rules, other baseline", None),
        (counts(20, 5, score=77.0, baseline_actions=[10, 10, 10]), "unknown rules", None),
    ],
)
def test_a_difference_from_the_card_gets_its_cause(card, cause, level):
    paired = {"recording_hash": "a", "run": 1, "recount": RECOUNT, "card": card, "has_card": True, "is_empty": False}
    assert planted(
        "reconciliation",
        "is_match, cause, level, line, recounted_score",
        paired_runs=[paired, paired | {"run": 2, "card": None, "has_card": False}],
        in_files=[FILE],
        games=GAMES,
    ) == [(cause is None, cause, level, 22 if level == 2 else 1, approx(25 / 6))]


def test_a_card_speaks_for_the_resets_of_all_its_runs():
    assert attempts({}, {"full_reset": True}, AT_START, card=[{"resets": 1}] * 2)[-1] == (2, "level", False)


def test_every_abandoned_attempt_is_added_up():
    stretches = table("attempt first_line played", (1, 1, 3), (4, 4, 5), (9, 9, 2), recording_hash="a", level=1)
    heads = table("attempt", [1], [4], [9], run=1, is_full_reset=False, **PLAY)
    assert planted("recounted_levels", "abandoned_actions", in_stretches=stretches, attempts=heads) == [8]
