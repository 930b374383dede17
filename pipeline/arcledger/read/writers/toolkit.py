"""The official toolkit: action names, an opening RESET, and no card."""

from arcledger.read.names import Style
from arcledger.read.writers.base import Traits, Writer


def _wrote(traits: Traits, style: Style) -> bool:
    if not traits.has_named_actions:
        return False
    if style == "toolkit":
        return True
    # The server also names actions at times, and then it may leave out the opening RESET.
    could_be_a_download = traits.has_card or (traits.has_action_game_ids and not traits.opens_with_reset)
    return style not in {"server", "agent"} and not could_be_a_download


WRITER = Writer("toolkit", _wrote, must_open_with_reset=True)
