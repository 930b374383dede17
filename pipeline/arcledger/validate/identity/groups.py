"""The user's word that some evaluations are one agent."""

from collections.abc import Mapping, Sequence
from itertools import chain

from arcledger.formats.inputs import Input
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import say
from arcledger.store.selection import exclusion
from arcledger.validate.identity.files import File
from arcledger.validate.identity.scorecards import Scorecard

_HINT = "To group folders, name the folder that holds them."


def put_in_groups(files: list[File], groups: Mapping[str, Sequence[str]]) -> None:
    """A group's name replaces any label. Settings say nothing of who played a game, so they are in no group."""
    paths = {file: _paths_of(file.item) for file in files if file.item.kind != "config" and not file.is_human}
    for name, given in groups.items():
        patterns = (given,) if isinstance(given, str) else tuple(given)
        for file in (file for file, own in paths.items() if any(map(exclusion(patterns), own))):
            if file.group:
                raise _overlap(file.item.path, file.group, name)
            file.group = file.label = name
        for pattern in patterns:
            if paths and not any(map(exclusion((pattern.removeprefix("!"),)), chain(*paths.values()))):
                example = next(chain(*paths.values()))
                say(f"`{pattern}` of the group {name} matches no path below a source, such as {example}. {_HINT}")


def _paths_of(item: Input) -> tuple[str, ...]:
    """As for `exclude`: the path in the tables, that of the file which holds it, and where an earlier edition lay."""
    return item.path.removeprefix(item.prefix), item.path_of_file.removeprefix(item.prefix), item.path_in_source


def group_of(scorecard: Scorecard) -> str | None:
    """A copy's group stands for an original that has none."""
    own = {file.group for files in scorecard.plays.values() for file in files if file.group}
    if len(own) > 1:
        raise _overlap(f"the scorecard {scorecard.name}", *sorted(own)[:2])
    return next((file.group for file in scorecard.files if file.group), None)


def _overlap(what: str, *groups: str) -> UsageError:
    return UsageError(f"the groups {' and '.join(groups)} both match {what}. Narrow the patterns of one of them.")
