"""`steps.effect` and `level_waste`, on a scripted play of the demo game."""

import pytest

from support import INTO_LAVA, NEW, RESET, UP, column, load, read_lines, record, winning, write_lines
from writers import as_writer

LEFT, RIGHT = (3, {}), (4, {})
# On level one, up is a wall.
SCRIPT = [
    (UP, "none"),
    (RIGHT, "change"),
    (LEFT, "revisit"),
    (UP, "none"),
    (RESET, "reset"),
    *((action, "change") for action in INTO_LAVA[:-1]),  # A new attempt has seen no board yet.
    (INTO_LAVA[-1], "loss"),
    (UP, None),  # The game is over, so this is not played.
    (RESET, "reset"),
    *((action, "change") for action in winning(1)[:-1]),
    (winning(1)[-1], "progress"),
    (UP, "none"),
]
EFFECTS = ["reset", *(effect for _, effect in SCRIPT)]
ABANDONED = 4 + 1 + len(INTO_LAVA)
LEVEL_ONE = ABANDONED + 1 + len(winning(1))
WASTE = "SELECT level, actions, no_effect_actions, revisit_actions, abandoned_actions FROM level_waste ORDER BY level"


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    (file,), _ = record(tmp_path_factory.mktemp("play"), [action for action, _ in SCRIPT])
    return file


def effects(tables):
    return column(tables, "SELECT effect FROM steps ORDER BY line")


def test_each_action_gets_the_first_effect_that_fits(recording):
    tables = load(recording)
    assert effects(tables) == EFFECTS
    assert tables.execute(WASTE).fetchall() == [(1, LEVEL_ONE, 2, 1, ABANDONED), (2, 1, 1, 0, 0)]


def test_a_step_counter_changes_no_effect(recording, tmp_path):
    lines, spent = read_lines(recording), 0
    for line, effect in zip(lines, EFFECTS, strict=True):
        spent = 0 if effect in {"reset", "progress"} else spent + 1
        for grid in line["data"].get("frame") or []:
            grid[-1] = [13] * spent + [12] * (64 - spent)
    tables = load(write_lines(tmp_path / "counted.jsonl", lines))
    assert len(set(column(tables, "SELECT frame_hash FROM steps WHERE line <= 5"))) == 5
    # The last level has had one tick, which is too few to tell a counter by.
    assert effects(tables) == [*EFFECTS[:-1], "change"]


def test_another_writer_gives_the_same_effects(recording, tmp_path):
    log = write_lines(tmp_path / f"{NEW}_p0_events.jsonl", as_writer("duck", read_lines(recording)))
    assert effects(load(log)) == list(filter(None, EFFECTS))


def test_without_frames_what_the_board_did_is_unknown(tmp_path):
    record(tmp_path, [action for action, _ in SCRIPT], frames=False)
    tables = load(tmp_path)
    assert effects(tables) == [effect if effect in {"reset", "progress", "loss"} else None for effect in EFFECTS]
    assert tables.execute(WASTE).fetchall() == [(1, LEVEL_ONE, None, None, ABANDONED), (2, 1, None, None, 0)]


def test_plays_that_take_turns_in_one_file_are_told_apart(recording, tmp_path):
    (other,), _ = record(tmp_path / "other", winning(1))
    ours, theirs = read_lines(recording), read_lines(other)
    mixed = [line for pair in zip(ours, theirs, strict=False) for line in pair] + ours[len(theirs) :]
    tables = load(write_lines(tmp_path / "mixed.jsonl", mixed))
    assert column(tables, "SELECT effect FROM steps WHERE run = 1 ORDER BY line") == EFFECTS
