"""Paths that were named directly, with no project, as an origin."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from arcledger.formats.documents import storable
from arcledger.formats.inputs import Input
from arcledger.formats.kinds import ENVIRONMENT_KINDS
from arcledger.project.params import Params, Source
from arcledger.project.toolkit_folders import default_environments
from arcledger.runtime.advising import is_of_a_project
from arcledger.runtime.credentials import Tokens
from arcledger.runtime.errors import UsageError
from arcledger.runtime.filenames import ARCHIVE
from arcledger.runtime.workers import Compute, sharing_workers
from arcledger.sameness.signs import signs_of_excluded
from arcledger.sources.discover import discover
from arcledger.sources.learning import searched, tokens_of_each, with_known_tokens
from arcledger.sources.mapping_hint import mapping_hint
from arcledger.sources.origin import Origin, Withdrawn
from arcledger.store.selection import exclusion


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path]
    environments: Sequence[Path] | None = None
    humans: Sequence[Path] = ()
    params: Params = field(default_factory=Params)
    agent: str | None = None  # As a source's `agent`.
    label_by_path: bool = False  # Takes each path as one agent, whatever its files are called.
    exclude: Sequence[str] = ()
    mapping: Path | None = None
    match: str | None = None
    is_published: bool = False  # What is made of it goes to others.
    known_tokens: Tokens = frozenset()


@contextmanager
def origin_of_paths(request: Request) -> Iterator[Origin]:
    """Its caches and scratch folder last as long as the block."""
    is_of_a_project.set(False)
    with sharing_workers(), tempfile.TemporaryDirectory(prefix="arcledger-") as folder:
        yield _origin_in(Path(folder), request)


def _origin_in(scratch: Path, request: Request) -> Origin:
    found, sources = _find_inputs(request)
    is_excluded = exclusion(tuple(request.exclude))
    excluded = [i for i in found if i.kind not in ENVIRONMENT_KINDS and is_excluded(i.path.removeprefix(i.prefix))]
    gone = {item.path for item in excluded}
    inputs = [item for item in found if item.path not in gone]
    if excluded and all(item.kind in {*ENVIRONMENT_KINDS, "config"} for item in inputs):
        raise UsageError("--exclude leaves nothing to read.")
    withdrawn = [Withdrawn(item, signs_of_excluded(item)) for item in excluded if item.kind == "recording"]
    # Looking through the recordings means reading them twice, which only what goes to others is worth.
    telling = [item for item in found if item.kind != "recording" or (request.is_published and item.path not in gone)]
    named = tokens_of_each(telling, Compute(request.params.compute.workers))
    clean = searched(telling, named)
    inputs = with_known_tokens(
        request.known_tokens.union(*filter(None, named)), (clean.get(item, item) for item in inputs)
    )
    return Origin(inputs, sources, request.params, scratch / "caches", scratch, withdrawn=withdrawn)


def _find_inputs(request: Request) -> tuple[list[Input], dict[str, Source]]:
    roots = {**dict.fromkeys(request.paths, False), **dict.fromkeys(request.humans, True)}
    environments = request.environments or default_environments()
    for root in (*roots, *environments):
        if not os.path.lexists(root):
            raise UsageError(f"{root} does not exist. Give a file, a folder or an archive.")

    match = _pattern_of(request)
    homes = {root: _home(root) for root in roots}
    name_counts = Counter(_name(home) for home in set(homes.values()))
    sources: dict[str, Source] = {}
    inputs = [item for root in environments for item in _games_in(root)]
    for root, is_human in roots.items():
        home = homes[root]
        is_name_clear = name_counts[_name(home)] == 1 and not request.label_by_path
        name = storable(_name(home) if is_name_clear else str(root) if request.label_by_path else _apart(home, homes))
        name += " (humans)" if name in sources and sources[name].human != is_human else ""
        place = storable(os.path.abspath(home))  # noqa: PTH100 - a link keeps the name it was given by
        label = name if request.label_by_path else request.agent
        mapping = str(request.mapping) if request.mapping else None
        sources[name] = Source(place, label, is_human, tuple(request.exclude), mapping, match)
        is_metadata = root.name.lower() == "metadata.json"
        found = [] if is_metadata else _shown_from(root, discover(root, name, "recordings", match))
        # A path with no recordings may be metadata that the user wants checked.
        found = found or ([] if match else _games_in(root))
        if not any(item.kind not in {"game-source", "config"} for item in found):
            if match:
                raise UsageError(f"{root} holds no file that matches {match}.")
            raise UsageError(f"{root} holds no recording, card or metadata. {mapping_hint([root], inputs)}")
        inputs += found
    if not roots:
        raise UsageError("there is nothing to read. Give a file, a folder or an archive.")
    # A file that two paths lead to is read once. Of an archive's members of one name, the last counts.
    inputs = list({(item.kind, item.path): item for item in inputs}.values())
    # One path may hold logs, and another only ordinary recordings.
    mapped = {item.source for item in inputs if item.kind == "log"} or sources.keys()
    return inputs, {
        name: source if name in mapped else msgspec.structs.replace(source, mapping=None, match=None)
        for name, source in sources.items()
    }


def _pattern_of(request: Request) -> str | None:
    """Files that are named one by one need none."""
    if request.match and not request.mapping:
        raise UsageError("--match names the files for a mapping, so it needs --mapping FILE.sql.")
    if request.mapping and not request.match and any(_home(path) == path for path in (*request.paths, *request.humans)):
        raise UsageError("--mapping needs --match to say which files it reads, such as --match '*.json'.")
    return request.match or ("*" if request.mapping else None)


def _games_in(root: Path) -> list[Input]:
    return _shown_from(root, discover(root, storable(str(_home(root))), "environments"))


def _home(root: Path) -> Path:
    """Files named one by one belong to their folder, as if it had been named."""
    return root if root.is_dir() or ARCHIVE.search(root.name) else root.parent


def _name(home: Path) -> str:
    return ARCHIVE.sub("", Path(os.path.abspath(home)).name)  # noqa: PTH100


def _apart(home: Path, homes: dict[Path, Path]) -> str:
    """Enough of the path to tell it from its namesakes. It names an agent, so it must not be a local path."""
    namesakes = {each.parent for each in homes.values() if _name(each) == _name(home) and each.is_absolute()}
    if not home.is_absolute():
        return str(home)
    return str(home.relative_to(os.path.commonpath(namesakes) if len(namesakes) > 1 else home.parent.parent))


def _shown_from(root: Path, items: list[Input]) -> list[Input]:
    """Findings show a path as the user would type it."""
    folder = root if root.is_dir() else root.parent
    prefix = "" if folder == Path() else storable(f"{folder}/")
    return [msgspec.structs.replace(item, path=prefix + item.path, prefix=prefix) for item in items]
