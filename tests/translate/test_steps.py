"""A mapping's `step` counts the actions, so that none can be lost unnoticed."""

import pytest

from mapped import STEPS, query_of, rows, scored
from scripted import A, B

# Level one takes 60 actions and level two 60, so that most of either can be dropped.
SLOW = [{"game": A, "step": n, "action": 1, "levels_completed": n // 60} for n in range(1, 121)]
LEVELLED = query_of("game TEXT, level INT, n TEXT, done INT")
TUPLES = f"SELECT game, (level, n) AS step, 1 AS action, done AS levels_completed FROM ({LEVELLED})"
BY_LEVEL = [{"game": A, "level": n // 12 + 1, "n": n % 12 + 1, "done": (n + 1) // 12} for n in range(24)]


@pytest.mark.parametrize(
    ("kept", "missing"), [(SLOW[51:], 1), (SLOW[:60] + SLOW[110:], 61), (SLOW[4::5], 1), (SLOW[::5], 2)]
)
def test_a_play_that_lost_steps_has_no_score(tmp_path, kept, missing):
    result = scored(tmp_path, STEPS, {"a.json": kept + rows(B, 4)})
    (finding,) = result.findings
    assert result.ranges == [(50, 100)]
    assert f"step {missing} is missing" in finding["message"]
    assert "row_number()" in finding["message"]


@pytest.mark.parametrize(
    ("renumber", "words"),
    [
        (lambda step: 3 * step, "step 1 is missing"),
        (lambda step: step + 1, "step 1 is missing"),
        (lambda step: step - 2, "no whole number"),
        (lambda step: step / 8, "no whole number"),
        (lambda step: f"t{step:02}", "no whole number"),
    ],
)
def test_a_log_that_has_only_an_order_says_so_as_the_message_tells_it_to(tmp_path, renumber, words):
    files = {"a.json": [row | {"step": renumber(row["step"])} for row in rows(A, 4) + rows(B, 1)]}
    result = scored(tmp_path, STEPS, files)
    assert (result.means, [words in each["message"] for each in result.findings]) == ({"logs": None}, [True] * 2)
    advice = result.findings[0]["message"].split("`")[-2].replace("BY step", "BY try_cast(step AS DOUBLE), step")
    assert scored(tmp_path, f"SELECT * REPLACE ({advice} AS step) FROM ({STEPS})", files).ranges == [(55, 55)]


def test_steps_may_count_from_0(tmp_path):
    assert scored(tmp_path, STEPS, {"a.json": [row | {"step": row["step"] - 1} for row in rows(A, 4)]}).ranges == [
        (100, 100)
    ]


@pytest.mark.parametrize(
    ("kept", "missing"),
    [
        (BY_LEVEL[::-1], None),
        (BY_LEVEL[:12] + BY_LEVEL[15:], "(2, 1)"),
        (BY_LEVEL[12:], "(1, 1)"),
        (BY_LEVEL[:3] + BY_LEVEL[4:], "(1, 4)"),
    ],
)
def test_each_part_of_a_tuple_counts(tmp_path, kept, missing):
    result = scored(tmp_path, TUPLES, {"a.json": kept})
    assert result.means == {"logs": None if missing else 3.33}
    assert [f"step {missing} is missing" in each["message"] for each in result.findings] == ([True] if missing else [])


def test_a_row_without_step_and_action_is_a_play_without_actions(tmp_path):
    files = {f"{name}.json": rows(A, 1, play=name) for name in "ab"} | {f"{name}.json": [] for name in "cde"}
    findings = scored(tmp_path, STEPS, files).findings
    assert ["with null for `step` and `action`" in each["message"] for each in findings] == [True] * 3
    result = scored(tmp_path, STEPS, {f"{name}.json": [{"game": A, "play": name}] for name in "cde"})
    assert (result.ranges, result.agents[0]["games"], result.codes) == ([(4, 4)], 1, ["empty-play"] * 3)
