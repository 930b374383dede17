"""The user's word that some evaluations are one agent."""

from collections.abc import Mapping, Sequence

from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import say
from arcledger.store.selection import is_named_by
from arcledger.validate.identity.files import File
from arcledger.validate.identity.scorecards import Scorecard

_HINT = "To group folders, name the folder that holds them."


def put_in_groups(files: list[File], groups: Mapping[str, Sequence[str]]) -> None:
    """A group's name replaces any label. Settings say nothing of who played a game, so they are in no group."""
    played = [file for file in files if file.item.kind != "config" and not file.is_human]
    for name, given in groups.items():
        patterns = (given,) if isinstance(given, str) else tuple(given)
        for file in (file for file in played if is_named_by(patterns, file.item)):
            if file.group:
                raise _overlap(file.item.path, file.group, name)
            file.group = file.label = name
        for pattern in patterns:
            if played and not any(is_named_by((pattern.removeprefix("!"),), file.item) for file in played):
                example = played[0].item.path.removeprefix(played[0].item.prefix)
                say(f"`{pattern}` of the group {name} matches no path below a source, such as {example}. {_HINT}")


def group_of(scorecard: Scorecard) -> str | None:
    """A copy's group stands for an original that has none."""
    own = {file.group for files in scorecard.plays.values() for file in files if file.group}
    if len(own) > 1:
        raise _overlap(f"the scorecard {scorecard.name}", *sorted(own)[:2])
    return next((file.group for file in scorecard.files if file.group), None)


def _overlap(what: str, *groups: str) -> UsageError:
    return UsageError(f"the groups {' and '.join(groups)} both match {what}. Narrow the patterns of one of them.")
