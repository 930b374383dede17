"""The agents repository in 2026: no opening RESET, and in unpatched copies no actions either."""

from arcledger.read.names import Style
from arcledger.read.step_shapes import Aside
from arcledger.read.thoughts import count_in, text_in
from arcledger.read.writers.base import Document, Traits, Writer

_NAME = "agents-2026"


def read_usage(line: Document) -> Aside | None:
    """Its language-model agents write a line of token usage before each step."""
    data = line.get("data")
    if not isinstance(data, dict) or "total_tokens" not in data or "action_input" in data:
        return None
    return Aside(text_in(data.get("assistant")), None, count_in(data.get("tokens")), count_in(data["total_tokens"]))


def _wrote(traits: Traits, style: Style) -> bool:
    if style == "agent" or traits.has_lost_actions or _NAME in traits.dialects:
        return True
    return not (style == "server" or traits.has_card or traits.opens_with_reset or traits.has_named_actions)


WRITER = Writer(_NAME, _wrote, omits_opening_reset=True, read_line=read_usage)
