"""Erasing originals for good. The index keeps their lines, and says that they are forgotten."""

import hashlib
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from posixpath import basename, dirname
from typing import NamedTuple

from msgspec.structs import replace

from arcledger.formats.inputs import Opener
from arcledger.formats.likeness import RUNNING_SIGN, signs_of
from arcledger.project.folders import Project
from arcledger.runtime.credentials import without_credentials
from arcledger.runtime.errors import UsageError
from arcledger.runtime.memo import Memo
from arcledger.runtime.problems import UnreadableError
from arcledger.runtime.terminal import count_of, say
from arcledger.sources.intake import take
from arcledger.sources.jobs import Part
from arcledger.sources.stored import as_input, signs_of_stored_log
from arcledger.store.index import Entry, Store, forgotten_in, originals_in
from arcledger.store.selection import selected

_HASH = re.compile("[0-9a-f]{8,64}")
_BUILT = ("validated", "tables", "arc.duckdb", "report")

type _Signs = dict[str, tuple[str, ...]]  # By hash.


class Plan(NamedTuple):
    erased: _Signs
    blanked: set[str]  # Originals that give way to their own content without its credentials.


def plan_for(project: Project, store: Store, names: Iterable[str], mapped: Mapping[str, list[str]]) -> Plan:
    """What the names mean, with every other content of those paths and every other file of those plays.

    `mapped` has the hashes of the files of each play that a mapping gave, by its path.
    """
    originals, leaking, named = originals_in(store.history), set[str](), set[str]()
    for name in names:
        by_hash = {each for each in originals if _HASH.fullmatch(name) and each.startswith(name)}
        if len(by_hash) > 1:
            raise UsageError(f"{name} begins {len(by_hash)} hashes. Give more of it.")
        if any(blanked_hash(store, originals[each]) not in {each, None} for each in by_hash):
            leaking |= by_hash
        else:
            named |= by_hash or set(mapped.get(name, ())) or _at_path(project, store, name)
    named |= {each for files in mapped.values() if not named.isdisjoint(files) for each in files}
    named &= originals.keys()
    signs = dict(_signs(project, store))
    named |= _of_the_plays([signs[each] for each in named], signs)
    entries = [entry for entry in store.history if entry.sha256 in named]
    places = {entry.place for entry in entries} | set(map(_viewer_data, entries))
    named |= {str(entry.sha256) for entry in store.history if entry.place in places and entry.sha256 in originals}
    # A log is known by how far its plays had come, which its last version says.
    logs = (entry for entry in store.latest.values() if entry.kind == "log" and entry.sha256 in named)
    signs |= {str(log.sha256): found.ends for log in logs if (found := signs_of_stored_log(store, log))}
    return Plan({each: signs[each] for each in named}, leaking - named)


def forget(project: Project, store: Store, plan: Plan) -> None:
    for old in [entry for entry in store.latest.values() if entry.sha256 in plan.blanked]:
        (new,) = take([Part(0, replace(as_input(store, old), sha256=None))], (store.root, store.scratch))
        store.append(
            [replace(old, sha256=new.sha256, bytes=new.bytes, crc32=new.crc32, revision=new.revision)], always=True
        )
    _record(store, plan.erased | dict.fromkeys(plan.blanked, ()))
    erase_built(project)
    keep_forgotten(project, store)


def keep_forgotten(project: Project, store: Store) -> None:
    """Erases what a pull or a merge brought back, and the caches of a clone that has only now learnt of it."""
    if forgotten := forgotten_in(store.history):
        signs = _signs(project, store)
        returned = _of_the_plays(forgotten.values(), signs) | _logs_that_grew(store, forgotten)
        if back := {each: signs[each] for each in returned}:
            _record(store, back)
            forgotten |= back
            say(f"Left out {count_of(len(back), 'file')} of a play that was forgotten.")
        store.originals.erase(forgotten)
    # Also where nothing is forgotten, as on an older branch, whose build fills the caches again.
    erased = Memo(project.state("forgotten.msgpack"), dict[str, tuple[str, ...]])
    if erased.known != forgotten:
        _remove(project.state("cache"))
        erased.save(forgotten)


def erase_built(project: Project) -> None:
    """A database keeps deleted rows in its bytes, so everything is built anew."""
    for name in _BUILT:
        _remove(project.data(name))


def blanked_hash(store: Store, entry: Entry) -> str | None:
    """The hash that the original would have without its credentials. None if it cannot be read."""
    digest = hashlib.sha256()
    with suppress(UnreadableError), Opener() as opener:
        item = as_input(store, entry)
        if not item.is_read_by_lines:
            return hashlib.sha256(opener.document(item)).hexdigest()
        for _, block in opener.blocks(item):
            digest.update(without_credentials(block, item.kind, opener.known_credentials))
        return digest.hexdigest()
    return None


def _of_the_plays(plays: Collection[tuple[str, ...]], files: _Signs) -> set[str]:
    """The files that share a guid with one of the plays, or are its start, or begin with the whole of it."""
    known = {sign for signs in plays for sign in signs}
    ends = known - {sign for signs in plays for sign in signs[:-1] if sign.startswith(RUNNING_SIGN)}
    return {each for each, signs in files.items() if signs and (signs[-1] in known or not ends.isdisjoint(signs))}


def _logs_that_grew(store: Store, forgotten: _Signs) -> set[str]:
    """Those that go on with all the plays of a forgotten log at their path."""
    logs, ends = [entry for entry in store.history if entry.kind == "log"], defaultdict(set)
    for log in (log for log in logs if forgotten.get(str(log.sha256))):
        ends[log.source, log.path].add(forgotten[str(log.sha256)])
    later = (log for log in store.latest.values() if log.kind == "log" and log.sha256 and log.sha256 not in forgotten)
    return {
        str(log.sha256)
        for log in later
        if (earlier := ends.get((log.source, log.path)))
        and (signs := signs_of_stored_log(store, log))
        and any(map(signs.goes_on_from, earlier))
    }


def _record(store: Store, doomed: _Signs) -> None:
    store.append(Entry("forgotten", "", sha256, guids=signs) for sha256, signs in sorted(doomed.items()))


def _at_path(project: Project, store: Store, name: str) -> set[str]:
    """`name` is a file or a folder, as it lies on disk or as the tables show it."""
    is_named = _matcher(project, name)
    originals = originals_in(store.history)
    shown = [entry for entry, *_ in selected(store, project.params)]
    for entries in (shown, store.history):  # A path that the tables show means that edition alone.
        if found := {entry.sha256 for entry in entries if entry.sha256 in originals and is_named(entry)}:
            return set(map(str, found))
    raise UsageError(f"the store holds nothing under {name}. Give a `path` or a `sha256` from the table `pulls`.")


def _matcher(project: Project, name: str) -> Callable[[Entry], bool]:
    sources = {**project.params.environment_sources, **project.params.recordings}
    roots = {key: (project.root / Path(source.path).expanduser()).resolve() for key, source in sources.items()}
    starts = (f"{os.path.normpath(name)}/", f"{Path(name).resolve()}/")

    def is_named(entry: Entry) -> bool:
        spellings = [entry.path, f"{entry.source}/{entry.path}"]
        if root := roots.get(entry.source):
            is_file = entry.path.partition("/")[0] == root.name and not root.is_dir()
            spellings.append(f"{root.parent if is_file else root}/{entry.path}")
        return any(f"{each}/".startswith(starts) for each in spellings)

    return is_named


def _viewer_data(entry: Entry) -> object:
    """The place of the card that Duck writes beside a log, which can repeat its thoughts."""
    name = re.sub(r"_events\..*", "_viewer_data.json", basename(entry.path))
    return entry.source, entry.origin, f"{dirname(entry.path)}/{name}".removeprefix("/"), entry.edition


def _signs(project: Project, store: Store) -> _Signs:
    memo = Memo(project.state("signs.msgpack"), dict[str, tuple[str, ...]])
    signs = {
        sha256: memo.known.get(sha256) or (signs_of(as_input(store, entry)) if entry.kind == "recording" else ())
        for sha256, entry in originals_in(store.history).items()
    }
    memo.save(signs)
    return signs


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
