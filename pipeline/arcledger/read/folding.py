"""Decoding only once the lines of a block that differ in nothing but their time and the place of their click."""

import io
import re
import secrets
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import count

from arcledger.read.step_shapes import Decoded, Repeats, Step

_TIME_FIRST = re.compile(rb'(\{"timestamp": ?")[0-9TZ:.+-]{10,40}"(?=,)')
# It begins at the x, since a search for a quote would stop every few bytes.
_CLICK = re.compile(rb'x": ?([1-9]?\d), ?"y": ?([1-9]?\d)(?=[,}])')
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)

# Takes the place of what is cut out, to prove that it was the step's own. No file can hold it, since it is random.
_STAND_IN = secrets.randbits(52)
_ANY_TIME = b'{"timestamp":%d ' % _STAND_IN  # The space keeps what follows out of the number.
_ANY_CLICK = b'x":%d,"y":%d' % (_STAND_IN, _STAND_IN)


def decode_folded(
    block: bytes, first_line: int, longest: int, decode: Callable[[bytes], list[Step] | None]
) -> Decoded | None:
    """None unless each line is one step, begins as the first does, and is at most so long."""
    if block.find(b"\n", 0, longest) < 0 or not (timeless := _cut_times(block)):
        return None
    times, moves, texts = timeless
    if max(map(len, texts)) > longest:
        return None
    cuts = [_CLICK.split(text, 1) for text in texts]
    shapes = _numbering()
    indices = [shapes[_ANY_CLICK.join(cut[::3])] for cut in cuts]
    steps = decode(_ANY_TIME + _ANY_TIME.join(shapes))
    if not steps or len(steps) != len(shapes) or not all(map(_is_in_place, steps, shapes)):
        return None
    xs = [float(cut[1]) if len(cut) > 1 else None for cut in cuts]
    ys = [float(cut[2]) if len(cut) > 1 else None for cut in cuts]
    return Decoded(list(range(first_line, first_line + len(times))), steps, [], Repeats(times, moves, indices, xs, ys))


def _numbering() -> dict[bytes, int]:
    return defaultdict(count().__next__)


def _cut_times(block: bytes) -> tuple[list[str], list[int], dict[bytes, int]] | None:
    """Each line's time, and the number of the rest of it among the distinct ones."""
    if not (first := _TIME_FIRST.match(block)):
        return None
    stream, pieces, texts, numbers = io.BytesIO(block), [], _numbering(), []
    for head in iter(partial(stream.read, first.end()), b""):
        pieces.append(head)
        numbers.append(texts[stream.readline()])
    heads = b"".join(pieces)
    if heads.translate(_ZEROS) != first[0].translate(_ZEROS) * len(pieces):
        return None
    return heads[len(first[1]) : -1].decode().split(f'"{first[1].decode()}'), numbers, texts


def _is_in_place(step: Step, shape: bytes) -> bool:
    """A second `timestamp` may override the first, and what looked like a click may lie in the reasoning."""
    click = step.data.action_input and step.data.action_input.data
    return step.timestamp == _STAND_IN and (_ANY_CLICK not in shape or bool(click and click.x == click.y == _STAND_IN))
