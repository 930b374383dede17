"""Keeping a merge from pointing a name such as `run~2` in params.yaml at somebody else's evaluation."""

import re
from collections.abc import Iterator, Sequence

from arcledger.project.params import Params
from arcledger.runtime.errors import UsageError
from arcledger.store.entries import Entry, Place, StoredFile, evaluation_folder, files_among
from arcledger.store.overwritten import editions_of, lasting_suffix, path_with
from arcledger.store.selection import exclusion

_NUMBER = re.compile(r"~\d+\b")


def require_lasting_names(params: Params, united: Sequence[Entry], **sides: Sequence[Entry]) -> None:
    """No pattern may name a file by a number that it has on one of the sides, and loses in their union."""
    for source, pattern in _patterns(params):
        if not _NUMBER.search(pattern):
            continue
        named = {side: _named(pattern, source, history) for side, history in sides.items()}
        after = _named(pattern, source, united)
        if any(files.keys() - after.keys() for files in named.values()):
            examples = {side: file for side, files in named.items() for file in files.values()}
            choices = [f"`{_lasting_name(file)}` ({side})" for side, file in examples.items()]
            raise UsageError(
                f"params.yaml has `{pattern}`, which would name another pass once the two stores are one. "
                f"Call the folder by its lasting name, {' or '.join(choices)}, and run this again."
            )


def _patterns(params: Params) -> Iterator[tuple[str | None, str]]:
    """Each with its source. Those of a group are for all sources."""
    for name, source in params.recordings.items():
        yield from ((name, pattern) for pattern in source.exclude)
    for patterns in params.groups.values():
        yield from ((None, pattern) for pattern in ((patterns,) if isinstance(patterns, str) else patterns))


def _named(pattern: str, source: str | None, history: Sequence[Entry]) -> dict[Place, StoredFile]:
    matches = exclusion((pattern.partition("#")[0].removeprefix("!"),))
    latest = {file.place: file for file in files_among(history) if source in {None, file.source}}
    return {
        place: file
        for place, edition in editions_of(latest.values()).items()
        if matches(path_with(f"~{edition.number}", (file := latest[place]).source, file.path))
    }


def _lasting_name(file: StoredFile) -> str:
    return evaluation_folder(path_with(lasting_suffix(file), file.source, file.path))
