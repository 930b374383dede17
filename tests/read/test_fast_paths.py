"""The shortcuts for Duck's events and for frameless lines, against the plain parser."""

import json
import random
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arcledger.formats import lines
from arcledger.formats.frames import PLACEHOLDER
from arcledger.formats.lines import Notes, decode_block
from arcledger.read.rows import Rows
from scripted import Play

SPACINGS = [(", ", ": "), (",", ":")]
DAMAGE = [
    *(bytes([character]) for character in b' ,:[]{}"\\017-\t\r\x00\xff'),
    *(b"", b"16", b".0", b"e1", b"null", b"NaN", b"\\ud800", "\u00e9".encode(), str(PLACEHOLDER).encode()),
]
KEYS = ("timestamp", "board", "data", "type", "score", "state", "action_num", "transcript", "frame", "other")
VALUES = (None, 1, 1.0, True, "action", "2026-06-01T09:00:00", [[1]], {}, PLACEHOLDER, 10**30)


def duck_events(chance):
    events = Play(1, route=chance.randrange(9)).lines("duck")[:3]
    events.append({"type": "analysis", "action_num": 2, "analysis_step": 1, "transcript": "[THINKING]\nGo \u2192 on."})
    return [{"board": [chance.choices(range(16), k=64)] * 64, "board_ascii": "ab\n" * 9} | each for each in events]


def frameless_steps(chance):
    steps = Play(1, route=chance.randrange(9)).lines()
    return [step | {"data": chance.choice(steps[:3])["data"]} for step in steps]


def damaged(documents, chance, count):
    spacing, is_ascii = chance.choice(SPACINGS), chance.random() < 0.5
    texts = [json.dumps(each, separators=spacing, ensure_ascii=is_ascii).encode() for each in documents]
    for index in chance.choices(range(len(texts)), k=count):
        text = texts[index]
        if chance.random() < 0.4:  # A key again, which overrides the first.
            texts[index] = b'%b,"%b":%b}' % (
                text[:-1],
                chance.choice(KEYS).encode(),
                json.dumps(chance.choice(VALUES)).encode(),
            )
        else:
            at = chance.choice([chance.randrange(60), chance.randrange(len(text)), len(text) - chance.randrange(200)])
            texts[index] = text[:at] + chance.choice(DAMAGE) + text[at + chance.randrange(3) :]
    return b"\n".join(texts) + b"\n"


def read(block):
    notes, rows = Notes(), Rows()
    rows.add(0, decode_block(block, 2, notes))
    return rows.take().to_dicts(), notes


def read_plainly(block):
    with mock.patch.multiple(
        lines, _skim=lambda *_: {}, _frameless_steps=lambda *_: None, _try_common_shape=lambda _: None
    ):
        return read(block)


@pytest.mark.parametrize("documents", [duck_events, frameless_steps])
@settings(max_examples=200)
@given(seed=st.integers(0, 2**32), count=st.integers(0, 2))
def test_a_shortcut_reads_what_the_plain_parser_does(documents, seed, count):
    chance = random.Random(seed)
    block = damaged(documents(chance), chance, count)
    assert read(block) == read_plainly(block)


def test_two_grids_are_not_one_board():
    event = duck_events(random.Random(0))[0]
    board = json.dumps(event["board"])
    block = json.dumps(event).replace(board, f"{board}, {board}").encode() + b"\n"
    assert [problem.code for problem in read(block)[1].problems] == ["invalid-json"]


@pytest.mark.parametrize("documents", [duck_events, frameless_steps])
def test_sound_lines_take_the_shortcut(documents):
    chance = random.Random(0)
    block = damaged(documents(chance), chance, 0)
    with mock.patch.object(lines, "_decode_whole", side_effect=AssertionError):
        decoded = decode_block(block, 2, Notes())
    assert len(decoded.steps) >= 3


TIME = b'{"timestamp": "2026-06-01T09:00:0%d"'


@pytest.mark.parametrize(
    ("action", "place"),
    [
        (b'"data": {"x": 3, "y": 40}', (3, 40)),
        (b'"data": {"game_id": "ls20", "x":3,"y":40, "z": 1}', (3, 40)),
        (b'"data": {"y": 40, "x": 3}', (3, 40)),
        (b'"data": {"x": 3, "y": 400}', (3, 400)),
        (b'"data": {"x": -3, "y": 4.5}', (-3, 4.5)),
        (b'"data": {"x": 3, "y": 40, "x": 5}', (5, 40)),
        (b'"data": {"max": 3, "y": 40}', (None, 40)),
        (b'"data": {"x": 3, "y": 40}, "reasoning": {"x": 1, "y": 2}', (3, 40)),
        (b'"reasoning": {"x": 1, "y": 2}, "data": {"x": 3, "y": 40}', (3, 40)),
        (b'"data": {}, "reasoning": {"x": 1, "y": 2}', (None, None)),
    ],
)
def test_only_a_steps_own_click_is_taken_for_its_click(action, place):
    actions = [b'"data": {"x": 9, "y": 8}', action]
    block = b"".join(
        TIME % n + b', "data": {"action_input": {"id": 6, %b}}}\n' % each for n, each in enumerate(actions)
    )
    assert [(row["x"], row["y"]) for row in read(block)[0]] == [(9, 8), place]
    assert read(block) == read_plainly(block)
