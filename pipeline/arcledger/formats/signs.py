"""Telling by their keys, without parsing them, which texts may hold steps or a card."""

import re
from collections.abc import Callable

from ahocorasick_rs import BytesAhoCorasick


def _sign(keys: str, then: bytes) -> Callable[[bytes], bool]:
    """Whether a text has one of the keys, followed by that pattern. A pattern alone is slow over boards."""
    finder, rest = BytesAhoCorasick([f'"{key}'.encode() for key in keys.split()]), re.compile(then)
    return lambda text: any(rest.match(text, end) for *_, end in finder.find_matches_as_indexes(text, overlapping=True))


_has_action = _sign("action_input action_display", rb'"\s*:')
_has_frame = _sign("frame", rb'"\s*:\s*\[\s*\[\s*\[')
shows_a_card = _sign("level_actions total_plays actions_per_level", rb'\\?"\s*:')  # Also inside a string.
# Every line that `lines` takes for a step, a broken step or a card has one of these.
_has_key_of_a_line = _sign(
    "action_input action_num board frame full_reset guid levels_completed state win_levels "
    "actions_per_level cards environments game_runs states",
    rb'"',
)
_has_card_in_a_string = _sign("environments total_plays", rb"\\")
_HEAD_BYTES = 2**12


def shows_steps(text: bytes) -> bool:
    return _has_action(text) or _has_frame(text)


def may_be_of_a_play(lines: bytes) -> bool:
    """A recording shows it at once, and is then spared the search for every other key."""
    return _has_key_of_a_line(lines[:_HEAD_BYTES]) or _has_key_of_a_line(lines) or _has_card_in_a_string(lines)
