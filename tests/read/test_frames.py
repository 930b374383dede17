"""The fast frame path against a plain JSON parser."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xxhash import xxh3_64_hexdigest

from arcledger.formats.frame_texts import measure_texts
from arcledger.formats.frames import PLACEHOLDER, cut_frame
from arcledger.formats.lines import Notes, decode_block

SPACINGS = [(", ", ": "), (",", ":"), (" ,  ", " : "), (",\t", ":\t")]
DAMAGE = [
    b"",
    b",",
    b" ",
    b"[",
    b"]",
    b"],[",
    b"]],[[",
    b"0",
    b"1",
    b"16",
    b"-",
    b".0",
    b":",
    b"?",
    b'"',
    b"}",
    b"null",
]


def grid(chance):
    return [chance.choices(range(16), k=64) for _ in range(64)]


def line_of(frame, chance, reasoning=None):
    data = {"state": "NOT_FINISHED", "action_input": {"id": 1, "reasoning": reasoning}, "frame": frame}
    data = dict(chance.sample(list(data.items()), len(data)))
    return json.dumps({"data": data}, separators=chance.choice(SPACINGS)).encode()


def plainly(line):
    try:
        frame = json.loads(line)["data"]["frame"]
        is_sound = frame and all(
            len(rows) == 64
            and all(len(row) == 64 and all(type(c) is int and 0 <= c <= 15 for c in row) for row in rows)
            for rows in frame
        )
    except (ValueError, KeyError, TypeError):
        return None
    return (len(frame), xxh3_64_hexdigest(bytes(cell for row in frame[-1] for cell in row))) if is_sound else None


def ours(*lines):
    block = b"\n".join(lines) + b"\n"
    decoded = decode_block(block, 2, Notes())
    sound = {n: (f.grids, f.frame_hash) for n, f in zip(decoded.lines, decoded.frames, strict=False) if f.frame_hash}
    return [sound.get(number) for number in range(2, 2 + len(lines))]


@settings(max_examples=600)
@given(st.integers(0, 2**32), st.lists(st.tuples(st.sampled_from(DAMAGE), st.integers(0, 3)), max_size=2))
def test_damaged_lines_agree_with_a_plain_parser(seed, damages):
    chance = random.Random(seed)
    neighbour = line_of([grid(chance)], chance)
    line = line_of([grid(chance) for _ in range(chance.randint(1, 2))], chance)
    for insert, removed in damages:
        start, end = line.index(b"[["), line.rindex(b"]")
        near_bracket = line.find(chance.choice([b"]", b"]]"]), chance.randrange(start, end)) + chance.randint(-1, 3)
        at = min(max(chance.choice([chance.randrange(start, end), near_bracket]), start + 1), end)
        line = line[:at] + insert + line[at + min(removed, end + 1 - at) :]
    assert ours(neighbour, line, neighbour) == [plainly(neighbour), plainly(line), plainly(neighbour)]


@pytest.mark.parametrize("seed", range(12))
def test_sound_frames_take_the_fast_path(seed):
    chance = random.Random(seed)
    line = line_of([grid(chance) for _ in range(1 + seed % 3)], chance).replace(b"\t", b" ")
    (frame,) = measure_texts([cut_frame(line)[1][1:-1]])
    assert (frame.grids, frame.frame_hash) == plainly(line)


@pytest.mark.parametrize("seed", range(12))
def test_damage_that_adds_up_is_still_seen(seed):
    chance = random.Random(seed)
    rows, grids, sound = grid(chance), [grid(chance), grid(chance)], line_of([grid(chance)], chance)
    rows[3].append(rows[4].pop())
    grids[0].append(grids[1].pop())
    row_gap = next(gap for gap in (b"], [", b"],[", b"] ,  [", b"],\t[") if gap in sound)
    lines = [line_of([rows], chance), line_of(grids, chance), sound.replace(row_gap, row_gap.replace(b",", b" "), 1)]
    assert ours(*lines) == [None] * 3


@pytest.mark.parametrize("seed", range(12))
def test_a_frame_key_inside_reasoning_is_not_the_frame(seed):
    chance = random.Random(seed)
    decoy = {"frame": [grid(chance)], "text": '"frame": [[[1]]]'}
    lines = [line_of(frame, chance, decoy) for frame in ([grid(chance)], [grid(chance)[1:]], PLACEHOLDER)]
    lines.append(lines[0][:-2] + b', "frame": [[[1]]]}}')
    assert ours(*lines) == [plainly(lines[0]), None, None, None] != [None] * 4
