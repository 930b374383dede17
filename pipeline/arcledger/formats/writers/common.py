"""The writers whose steps have the toolkit's shape."""

from arcledger.formats.names import Style
from arcledger.formats.step_shapes import Aside
from arcledger.formats.thoughts import count_in, text_in
from arcledger.formats.writers.base import Document, Traits, Writer


def _read_usage(line: Document) -> Aside | None:
    """Language-model agents write a line of token usage before each step."""
    data = line.get("data")
    if not isinstance(data, dict) or "total_tokens" not in data or "action_input" in data:
        return None
    return Aside(text_in(data.get("assistant")), None, count_in(data.get("tokens")), count_in(data["total_tokens"]))


def _read_benchmarking_usage(line: Document) -> Aside | None:
    usage = _read_usage(line)
    return usage if usage and "conversation_length" in line["data"] else None


def _toolkit_wrote(traits: Traits, style: Style) -> bool:
    if not traits.has_named_actions:
        return False
    if style == "toolkit":
        return True
    # The server also names actions at times, and then it may leave out the opening RESET.
    could_be_a_download = traits.has_card or (traits.has_action_game_ids and not traits.opens_with_reset)
    return style not in {"server", "agent"} and not could_be_a_download


def _agents_2026_wrote(traits: Traits, style: Style) -> bool:
    if style == "agent" or traits.has_lost_actions or "agents-2026" in traits.dialects:
        return True
    return not (style == "server" or traits.has_card or traits.opens_with_reset or traits.has_named_actions)


# Lists of actions with no results, which only a replay can score.
ACTIONS_ONLY = Writer("actions-only", lambda traits, _style: not traits.has_outcomes)
# The agents repository in 2025: `score` with no win key, and `full_reset` never set.
AGENTS_2025 = Writer("agents-2025", lambda traits, _style: traits.says_score and not traits.has_win_levels)
# The same in 2026: no opening RESET, and in unpatched copies no actions either.
AGENTS_2026 = Writer("agents-2026", _agents_2026_wrote, omits_opening_reset=True, read_line=_read_usage)
# As those, but its usage lines also give the conversation's length.
BENCHMARKING = Writer(
    "benchmarking",
    lambda traits, _style: "benchmarking" in traits.dialects,
    omits_opening_reset=True,
    read_line=_read_benchmarking_usage,
)
# The official toolkit: action names, an opening RESET, and no card.
TOOLKIT = Writer("toolkit", _toolkit_wrote, must_open_with_reset=True)
# The server's downloads and the human dataset vary the most, so this takes what no other claims.
SERVER = Writer("server", lambda _traits, _style: True)
# Nothing in a play's lines shows that a mapping gave it, so this claims no file.
MAPPING = Writer("mapping", lambda _traits, _style: False)
