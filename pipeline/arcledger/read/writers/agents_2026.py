"""The agents repository in 2026: no opening RESET, and in unpatched copies no actions either."""

from arcledger.read.names import Name
from arcledger.read.writers.base import Traits, Writer


def _wrote(traits: Traits, name: Name) -> bool:
    if name.style == "agent" or traits.has_lost_actions:
        return True
    return not (name.style == "server" or traits.has_card or traits.opens_with_reset or traits.has_named_actions)


WRITER = Writer("agents-2026", _wrote)
